import { defineFeature, from } from "../../operation/feature.js";

/** Checks an action against the policies and guard memories. */
export default defineFeature({
  name: "guard",
  uses: ["decisions", "memory", "workflow"],
  commands: from(() => import("./guard.js"), "guard"),
  help: { knowledge: ["guard"] },
});
