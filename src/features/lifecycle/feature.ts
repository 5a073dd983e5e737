import { defineFeature, from, lazy } from "../../operation/feature.js";

/** The commands that start, advance and close a workflow, and its closing report. */
export default defineFeature({
  name: "lifecycle",
  uses: ["decisions", "evidence", "handoff", "memory", "overview", "workflow"],
  commands: {
    workflow: from(() => import("./workflows.js"), "start", "finish", "report", "list", "move", "abandon"),
    phase: {
      ...from(() => import("./phases.js"), "start", "commit", "block", "skip", "reopen", "add", "list"),
      revise: lazy(() => import("./plan.js"), "revisePhaseTerms"),
    },
    plan: from(() => import("./plan.js"), "show", "revise"),
  },
  help: { daily: ["start", "phase", "finish", "workflow"], knowledge: ["plan"] },
  tools: {
    workflow: {
      start: "goal plan",
      "phase start": "id workflow",
      "phase commit": "id summary why override workflow",
      "phase block": "id reason workflow",
      "phase add": "title acceptance dependsOn workflow",
      "phase skip": "id reason workflow",
      "phase revise": "id title description acceptance reason workflow",
      "plan show": "phase workflow",
      finish: "summary next override workflow",
    },
  },
});
