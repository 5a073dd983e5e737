import { defineFeature, lazy } from "../../operation/feature.js";

/** Receipts of checks, and the content that they were earned on. */
export default defineFeature({
  name: "evidence",
  uses: [],
  settings: { checks: lazy(() => import("./settings.js"), "checksSetting") },
  doctor: lazy(() => import("./settings.js"), "examine"),
});
