import { defineFeature, from, lazy } from "../../operation/feature.js";

/** Hands bounded work to other agents, and keeps track of how far each is trusted. */
export default defineFeature({
  name: "delegation",
  uses: ["agents", "check", "context", "decisions", "evidence", "guard", "handoff", "workflow"],
  commands: {
    delegate: {
      ...from(() => import("./advice.js"), "audit", "plan", "route"),
      ...from(() => import("./workers.js"), "workers", "probe"),
      ...from(() => import("./run.js"), "run"),
      ...from(() => import("./trust.js"), "review", "trust"),
      ...from(() => import("./judgment.js"), "judge"),
      ...from(() => import("./cards.js"), "card", "respond", "verify", "calibration"),
    },
  },
  wraps: from(() => import("./handoff.js"), "handoff"),
  help: { teams: ["delegate"] },
  settings: { delegation: lazy(() => import("./settings.js"), "delegationPolicy") },
  status: { when: ["delegation.packed"], load: lazy(() => import("./status.js"), "contribute") },
});
