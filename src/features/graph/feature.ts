import { defineFeature, from, lazy } from "../../operation/feature.js";

/** The code graph, and the findings that its rules make. */
export default defineFeature({
  name: "graph",
  uses: ["activity", "memory", "workflow"],
  commands: {
    graph: {
      ...from(() => import("./scan.js"), "scan", "check"),
      ...from(() => import("./watch.js"), "watch"),
      ...from(
        () => import("./questions.js"),
        "list",
        "symbol",
        "callers",
        "imports",
        "importers",
        "neighbours",
        "path",
      ),
      ...from(() => import("./impact.js"), "impact"),
      ...from(() => import("./mermaid.js"), "mermaid"),
      ...from(() => import("./findings.js"), "findings", "dismiss", "restore"),
      ...from(() => import("./trace.js"), "trace"),
      ...from(() => import("./repair.js"), "repair", "verify"),
      ...from(() => import("./intent.js"), "intent"),
    },
  },
  help: { review: ["graph"] },
  settings: { graph: lazy(() => import("./settings.js"), "graphSettings") },
  status: { when: ["graph."], load: lazy(() => import("./status.js"), "contribute") },
  panels: from(() => import("./panel.js"), "graph", "nodes"),
});
