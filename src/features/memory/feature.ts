import { defineFeature, from, lazy } from "../../operation/feature.js";

/** Reviewed memories. It also adds decisions and questions to the brief, since their sources can be retracted. */
export default defineFeature({
  name: "memory",
  uses: ["decisions", "overview", "workflow"],
  commands: {
    memory: {
      ...from(() => import("./propose.js"), "propose", "retract"),
      ...from(() => import("./review.js"), "review", "approve", "reject", "supersede", "invalidate"),
      ...from(() => import("./list.js"), "list", "show", "health"),
      export: lazy(() => import("./export.js"), "exportViews"),
    },
  },
  help: { knowledge: ["memory"] },
  settings: { memory: lazy(() => import("./settings.js"), "memorySettings") },
  status: { when: ["decision.", "memory."], load: lazy(() => import("./status.js"), "contribute") },
  doctor: lazy(() => import("./drift.js"), "examine"),
  tools: { memory: { "memory propose": "text kind files" } },
});
