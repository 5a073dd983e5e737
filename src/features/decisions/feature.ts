import { defineFeature, from, lazy } from "../../operation/feature.js";

/** Decisions, policies, and the questions that are put to a person. */
export default defineFeature({
  name: "decisions",
  uses: ["workflow"],
  commands: {
    decision: {
      ...from(() => import("./decisions.js"), "record", "supersede", "approve", "reject"),
      ...from(() => import("./questions.js"), "ask", "resolve", "withdraw", "wait"),
    },
  },
  help: { knowledge: ["decision"] },
  settings: { decisions: lazy(() => import("./settings.js"), "selfApprovalSetting") },
  tools: {
    decision: { "decision ask": "question options recommend blocking", "decision record": "title reason" },
  },
});
