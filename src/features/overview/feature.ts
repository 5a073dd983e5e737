import { defineFeature, from } from "../../operation/feature.js";

/** `status` and the brief, to which other features add their topics. */
export default defineFeature({
  name: "overview",
  uses: ["evidence", "handoff", "workflow"],
  commands: {
    ...from(() => import("./status.js"), "status"),
    ...from(() => import("./resume.js"), "resume"),
  },
  help: { daily: ["status", "resume"] },
  tools: { resume: { resume: "budget workflow" }, status: { status: "workflow" } },
});
