import { defineFeature, from, lazy } from "../../operation/feature.js";

/** Verification, signatures, proofs, erasure, repair and the gate for CI. */
export default defineFeature({
  name: "audit",
  uses: ["check", "evidence", "team", "workflow"],
  commands: {
    ...from(() => import("./verify.js"), "verify"),
    ...from(() => import("./erase.js"), "erase"),
    audit: {
      ...from(() => import("./checkpoint.js"), "checkpoint", "key"),
      ...from(() => import("./prove.js"), "prove"),
      export: lazy(() => import("./export.js"), "exportBundle"),
      ...from(() => import("./diff.js"), "diff"),
      ...from(() => import("./repair.js"), "repair"),
      ...from(() => import("./gate.js"), "gate"),
      ...from(() => import("./explain.js"), "explain"),
    },
  },
  help: { audit: ["verify", "erase", "audit"] },
  settings: {
    gate: lazy(() => import("./settings.js"), "gateSettings"),
    trustedKeys: lazy(() => import("./settings.js"), "trustedKeys"),
  },
  panels: from(() => import("./panel.js"), "integrity"),
});
