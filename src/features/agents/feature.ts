import { defineFeature, from, lazy } from "../../operation/feature.js";

/** Wires coding agents up, answers their hooks, and imports their transcripts. */
export default defineFeature({
  name: "agents",
  uses: ["activity", "check", "evidence", "guard", "overview", "team", "workflow"],
  commands: {
    ...from(() => import("./install/operation.js"), "install"),
    import: from(() => import("./import.js"), "claude", "codex"),
  },
  help: { setup: ["install", "import"] },
  settings: { hooks: lazy(() => import("./settings.js"), "hookSettings") },
  status: { load: lazy(() => import("./status.js"), "contribute") },
  doctor: lazy(() => import("./install/inspection.js"), "examine"),
});
