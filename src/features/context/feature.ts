import { defineFeature, from, lazy } from "../../operation/feature.js";

/** Declared documents: what each agent is to read, and changes to them under approval. */
export default defineFeature({
  name: "context",
  uses: ["decisions", "evidence", "handoff", "lifecycle", "memory", "packs", "workflow"],
  commands: {
    context: {
      ...from(() => import("./sources.js"), "validate", "snapshot", "drift"),
      ...from(() => import("./resolve.js"), "resolve"),
      ...from(() => import("./references.js"), "references"),
      ...from(() => import("./changes.js"), "plan", "apply"),
      ...from(() => import("./evidence.js"), "record", "leak", "readiness"),
      ...from(() => import("./reality.js"), "check"),
      ...from(() => import("./scaffold.js"), "feature"),
    },
  },
  help: { knowledge: ["context"] },
  settings: { context: lazy(() => import("./manifest.js"), "manifestSetting") },
  status: { when: ["context.change_planned"], load: lazy(() => import("./status.js"), "contribute") },
});
