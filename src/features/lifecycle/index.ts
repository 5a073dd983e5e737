import * as phase from "./phases.js";
import * as workflow from "./workflows.js";

export const operations = {
  workflow: {
    start: workflow.start,
    finish: workflow.finish,
    report: workflow.report,
    list: workflow.list,
    abandon: workflow.abandon,
  },
  phase: {
    start: phase.start,
    commit: phase.commit,
    block: phase.block,
    skip: phase.skip,
    reopen: phase.reopen,
    add: phase.add,
    list: phase.list,
  },
};
