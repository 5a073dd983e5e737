import { defineFeature, from } from "../../operation/feature.js";

/** The whole of a CI job, for GitHub Actions and GitLab CI. */
export default defineFeature({
  name: "ci",
  uses: ["audit", "evidence", "report", "sync", "workflow"],
  commands: from(() => import("./ci.js"), "ci"),
  help: { audit: ["ci"] },
});
