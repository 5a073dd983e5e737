import { defineFeature, from, lazy } from "../../operation/feature.js";

/** Stores long output, and gives back the parts that are asked for. */
export default defineFeature({
  name: "packs",
  uses: [],
  commands: {
    pack: {
      ...from(() => import("./add.js"), "add"),
      ...from(() => import("./get.js"), "get", "list", "stats"),
      ...from(() => import("./clean.js"), "clean"),
    },
  },
  help: { knowledge: ["pack"] },
  settings: { packs: lazy(() => import("./settings.js"), "packExpiry") },
});
