import { defineFeature, from } from "../../operation/feature.js";

/** Lists events as people read them. */
export default defineFeature({
  name: "log",
  uses: ["activity", "workflow"],
  commands: from(() => import("./log.js"), "log"),
  help: { daily: ["log"] },
});
