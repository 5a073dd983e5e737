import { defineFeature, lazy } from "../../operation/feature.js";

/** What coding agents did, as their hooks and transcripts report it. */
export default defineFeature({
  name: "activity",
  uses: [],
  status: { when: ["agent.", "git.committed"], load: lazy(() => import("./status.js"), "contribute") },
});
