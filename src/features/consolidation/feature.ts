import { defineFeature, from } from "../../operation/feature.js";

/** Finds candidates for memory in the record, and retires what no longer holds. */
export default defineFeature({
  name: "consolidation",
  uses: ["activity", "agents", "evidence", "handoff", "memory", "packs", "recall", "workflow"],
  commands: {
    memory: {
      ...from(() => import("./consolidate.js"), "consolidate"),
      ...from(() => import("./maintain.js"), "maintain"),
    },
  },
});
