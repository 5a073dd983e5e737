import { open } from "../support/ledgers.js";
import { Project } from "../support/scratch.js";
import { HOSTILE } from "./support.js";

export async function hostileLedger() {
  const project = Project.repository();
  const ledger = await open({ cwd: project.root, actor: "<b>agent</b>", session: "one" });
  await ledger.workflow.start({ goal: HOSTILE, plan: { phases: [{ id: "one", title: HOSTILE }] } });
  await ledger.task.add({ title: HOSTILE });
  await ledger.memory.propose({ text: HOSTILE });
  await ledger.decision.record({ title: HOSTILE, reason: HOSTILE });
  await ledger.note({ text: HOSTILE });
  return { project, ledger };
}

/** What the pages never make, and hostile text would. */
export const FOREIGN_ELEMENTS = "#page :is(img, a:not([href^='#']), b, script)";
