import { defineFeature, from, lazy } from "../../operation/feature.js";

/** Shares the work log through git, a file or PostgreSQL. */
export default defineFeature({
  name: "sync",
  uses: ["audit"],
  commands: { ...from(() => import("./sync.js"), "sync"), ...from(() => import("./move.js"), "move") },
  help: { teams: ["sync", "move"] },
  settings: { sync: lazy(() => import("./settings.js"), "acceptedKeys") },
  doctor: lazy(() => import("./health.js"), "examine"),
});
