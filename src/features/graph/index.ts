import { dismiss, findings, restore } from "./findings.js";
import { impact } from "./impact.js";
import { intent } from "./intent.js";
import { mermaid } from "./mermaid.js";
import { callers, importers, imports, list, neighbours, path, symbol } from "./questions.js";
import { repair, verify } from "./repair.js";
import { check, scan } from "./scan.js";
import { trace } from "./trace.js";
import { watch } from "./watch.js";

export const operations = {
  graph: {
    scan,
    watch,
    list,
    symbol,
    callers,
    imports,
    importers,
    neighbours,
    path,
    impact,
    mermaid,
    findings,
    trace,
    repair,
    verify,
    dismiss,
    restore,
    check,
    intent,
  },
};
