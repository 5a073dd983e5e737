import { defineFeature, from } from "../../operation/feature.js";

/** Notes and handoffs for the next agent. */
export default defineFeature({
  name: "handoff",
  uses: ["evidence", "workflow"],
  commands: { ...from(() => import("./note.js"), "note"), ...from(() => import("./handoff.js"), "handoff") },
  help: { daily: ["note", "handoff"] },
  tools: {
    note: { note: "text files risks workflow" },
    handoff: { handoff: "summary next files risks workflow" },
  },
});
