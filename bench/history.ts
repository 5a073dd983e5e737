// `history.ts DIR WORK ACTIVITY SEED` builds a repository with a long past. One workflow is really worked
// through. The rest are copies of it, written through the engine because the SDK refuses to append receipts.

import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { defineEvent, type Ledger, openLedger, type RecordedEvent } from "../dist/lib/index.js";
import * as Schema from "../node_modules/effect/dist/Schema.js";
import { notes } from "./data.ts";
import { BUILT_IN_EVENTS, Catalog, FEATURES, openContext } from "./internals.ts";

const [cwd = "", ...numbers] = process.argv.slice(2);
const [workEvents = 0, activityEvents = 0, seed = 1] = numbers.map(Number);

const PHASES = ["design", "build", "test", "ship"];
const ToolCalled = defineEvent({
  type: "tool.called",
  log: "activity",
  schema: Schema.Struct({ text: Schema.String }),
});

function createRepository(): void {
  fs.mkdirSync(join(cwd, "src"));
  for (const [index, { data }] of notes(500, seed).entries())
    fs.writeFileSync(join(cwd, "src", `${index}.ts`), data.text);
  fs.writeFileSync(join(cwd, "cairn.json"), JSON.stringify({ checks: { test: ["git", "--version"] } }));
  // An index that is as young as its files makes git read every one of them again.
  for (const name of fs.readdirSync(join(cwd, "src"))) fs.utimesSync(join(cwd, "src", name), 1e9, 1e9);
  const identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.com"];
  for (const args of [
    ["init", "-q"],
    ["add", "."],
    [...identity, "commit", "-qm", "Start"],
  ])
    execFileSync("git", args, { cwd });
}

async function workThrough(ledger: Ledger, phases: readonly string[]): Promise<void> {
  const texts = notes(20, seed).map(({ data }) => data.text);
  const text = (): string => texts.pop() as string;
  await ledger.workflow.start({ goal: text(), plan: PHASES });
  for (const id of phases) {
    await ledger.phase.start({ id });
    await ledger.note({ text: text() });
    await ledger.check({ name: "test" });
    await ledger.phase.commit({ id, summary: text() });
  }
  await ledger.note({ text: text() });
  await ledger.handoff({ summary: text(), next: text() });
}

/** Leaves finished workflows, an open one, and an edited file. */
async function writeHistory(): Promise<void> {
  const ledger = await openLedger({ cwd });
  await workThrough(ledger, PHASES);
  await ledger.workflow.finish({ summary: "Done" });
  const template: RecordedEvent[] = await Array.fromAsync(ledger.read());

  const { journal } = openContext({ cwd }, FEATURES);
  const catalog = new Catalog([...BUILT_IN_EVENTS, ToolCalled]);
  for (let copy = 2; copy < workEvents / template.length; copy++) {
    const workflow = String(copy).padStart(10, "0");
    await journal.append(
      catalog.draftsOf(template.map(({ type, data }) => ({ type, data: { ...(data as object), workflow } }))),
    );
  }
  const calls = catalog.draftsOf(notes(1000, seed).map(({ data }) => ({ type: ToolCalled.type, data })));
  for (let written = 0; written < activityEvents; written += calls.length) await journal.append(calls);
  await journal.close();

  await workThrough(ledger, PHASES.slice(0, 2));
  await ledger.close();
  fs.appendFileSync(join(cwd, "src", "0.ts"), "edited");
}

createRepository();
await writeHistory();
