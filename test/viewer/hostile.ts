import { expect } from "vitest";
import { open } from "../support/ledgers.js";
import { Project } from "../support/scratch.js";
import { HOSTILE, shows } from "./support.js";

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

export async function expectOnlyText(page) {
  await shows(page, HOSTILE);
  expect(await page.locator("#page :is(img, a:not([href^='#']), b, script)").count()).toBe(0);
  expect(await page.evaluate("window.hacked")).toBeUndefined();
}
