import { defineFeature, from } from "../../operation/feature.js";

/** Runs a check, and shows its output. */
export default defineFeature({
  name: "check",
  uses: ["evidence", "workflow"],
  commands: { ...from(() => import("./check.js"), "check"), ...from(() => import("./output.js"), "output") },
  help: { daily: ["check", "output"] },
  tools: { check: { check: "name workflow" } },
  panels: from(() => import("./panel.js"), "receipt"),
});
