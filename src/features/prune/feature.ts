import { defineFeature, from, lazy } from "../../operation/feature.js";

/** Gives back the space that old activity, check output and listings take. */
export default defineFeature({
  name: "prune",
  uses: ["evidence", "handoff", "runtime", "team", "workflow"],
  commands: from(() => import("./prune.js"), "prune"),
  help: { audit: ["prune"] },
  doctor: lazy(() => import("./usage.js"), "examine"),
});
