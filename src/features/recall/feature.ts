import { defineFeature, from } from "../../operation/feature.js";

/** Searches and lists what is known, with any doubts about its sources. */
export default defineFeature({
  name: "recall",
  uses: ["activity", "context", "decisions", "handoff", "memory", "overview", "workflow"],
  commands: {
    ...from(() => import("./recall.js"), "recall"),
    decision: from(() => import("./decisions.js"), "list", "show"),
  },
  help: { knowledge: ["recall"] },
  tools: { recall: { recall: "query limit" } },
  panels: from(() => import("./panel.js"), "knowledge"),
});
