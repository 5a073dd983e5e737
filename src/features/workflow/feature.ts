import { defineFeature } from "../../operation/feature.js";

/** What a workflow is: its events, plans and gates. `lifecycle` has the commands that move one. */
export default defineFeature({
  name: "workflow",
  uses: ["evidence"],
});
