import { defineFeature, from, lazy } from "../../operation/feature.js";

/** Imports what other tools have kept, and speaks their formats. */
export default defineFeature({
  name: "peers",
  uses: [
    "context",
    "decisions",
    "evidence",
    "handoff",
    "lifecycle",
    "memory",
    "overview",
    "packs",
    "workflow",
  ],
  commands: {
    import: from(() => import("./import.js"), "snipara", "agentMemory", "snitch"),
    context: { export: lazy(() => import("./export.js"), "exportCase") },
  },
  wraps: from(() => import("./continuity.js"), "status"),
});
