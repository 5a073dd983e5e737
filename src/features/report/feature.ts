import { defineFeature, from } from "../../operation/feature.js";

/** The summary of a pull request, and the auditor's page. */
export default defineFeature({
  name: "report",
  uses: [
    "activity",
    "audit",
    "decisions",
    "evidence",
    "graph",
    "handoff",
    "lifecycle",
    "log",
    "memory",
    "overview",
    "runtime",
    "team",
    "workflow",
  ],
  commands: from(() => import("./report.js"), "report"),
  help: { review: ["report"] },
});
