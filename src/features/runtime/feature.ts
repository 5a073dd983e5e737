import { defineFeature, from, lazy } from "../../operation/feature.js";

/** Durable steps, sessions, turns and checkpoints, for authors of agent runtimes. */
export default defineFeature({
  name: "runtime",
  uses: ["decisions"],
  commands: {
    session: from(() => import("./sessions.js"), "start", "resume", "fork", "steer", "show", "list"),
    turn: from(() => import("./turns.js"), "start", "next", "boundary", "end", "retry", "list"),
    queue: {
      ...from(() => import("./queue.js"), "add", "edit"),
      delete: lazy(() => import("./queue.js"), "remove"),
      ...from(() => import("./queue.js"), "clear", "pause", "resume", "list"),
    },
    goal: from(() => import("./goals.js"), "set", "pause", "resume", "block", "complete", "show"),
    step: from(() => import("./steps.js"), "list", "show", "resolve"),
    checkpoint: from(() => import("./checkpoints.js"), "save", "show", "list"),
  },
  help: { runtimes: ["session", "turn", "goal", "queue", "step", "checkpoint"] },
  status: { when: ["session.opened"], load: lazy(() => import("./status.js"), "contribute") },
});
