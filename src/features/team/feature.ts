import { defineFeature, from, lazy } from "../../operation/feature.js";

/** Tasks, worktrees, file claims and messages, for agents that work side by side. */
export default defineFeature({
  name: "team",
  uses: ["activity", "evidence", "log", "workflow"],
  commands: {
    task: {
      ...from(() => import("./tasks.js"), "add", "list", "ready", "edit", "assign", "cancel", "reopen"),
      ...from(() => import("./import.js"), "import"),
      ...from(() => import("./claims.js"), "claim", "next", "renew", "release", "fail"),
      ...from(() => import("./complete.js"), "complete"),
      ...from(() => import("./worktrees.js"), "show", "worktree", "worktrees"),
    },
    message: {
      ...from(() => import("./messages.js"), "send", "inbox", "read", "wait", "list", "join", "leave"),
      ...from(() => import("./irc/bridge.js"), "bridge"),
    },
    file: from(() => import("./files.js"), "claim", "release", "list"),
    ...from(() => import("./changes.js"), "changes"),
    ...from(() => import("./sweep.js"), "sweep"),
  },
  help: { teams: ["task", "message", "file", "changes", "sweep"] },
  settings: { tasks: lazy(() => import("./settings.js"), "taskSettings") },
  status: {
    when: ["task.", "message.", "file.", "agent.tool_called"],
    load: lazy(() => import("./status.js"), "contribute"),
  },
  tools: {
    task: {
      "task ready": "",
      "task add": "title description dependsOn",
      "task claim": "id",
      "task next": "",
      "task renew": "id",
      "task complete": "id summary",
      "task fail": "id reason",
    },
  },
  panels: from(() => import("./panel.js"), "tasks"),
});
