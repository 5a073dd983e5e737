import { defineFeature, from } from "../../operation/feature.js";

/** Checks the ledger and the settings, and whatever each feature adds. */
export default defineFeature({
  name: "doctor",
  uses: [],
  commands: from(() => import("./doctor.js"), "doctor"),
  help: { setup: ["doctor"] },
});
