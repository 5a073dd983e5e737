// One machine's ledger after a year in a busy team, before and after `cairn prune`: `npm run bench -- year`.
// One workflow is really worked through. The rest are copies of it, written through the engine on a clock set back.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import { openLedger, type RecordedEvent } from "../dist/lib/index.js";
import { notes } from "./data.ts";
import { BUILT_IN_EVENTS, Catalog, DAY_MS, FEATURES, openContext, Tree } from "./internals.ts";
import { SEED, scratchFolder } from "./measure.ts";

const DAYS = Number(process.argv[2] ?? 365);
const [PEOPLE, WORKFLOWS_A_DAY, CALLS_A_WORKFLOW, FILES, TESTS] = [8, 4, 180, 3000, 300];
const PHASES = ["design", "build", "test", "ship"];

const cwd = scratchFolder();
const texts = notes(5000, SEED).map(({ data }) => data.text);
let drawn = 0;
const text = (): string => texts[drawn++ % texts.length] as string;
const hex = (length: number): string =>
  createHash("sha256").update(`${SEED} ${drawn++}`).digest("hex").slice(0, length);
const pathOf = (index: number): string => `packages/part${index % 40}/src/module${index % FILES}.ts`;

async function workThrough(): Promise<RecordedEvent[]> {
  fs.writeFileSync(join(cwd, "cairn.json"), JSON.stringify({ checks: { test: ["git", "--version"] } }));
  execFileSync("git", ["init", "-q"], { cwd });
  const ledger = await openLedger({ cwd });
  await ledger.workflow.start({ goal: text(), plan: PHASES });
  for (const id of PHASES) {
    await ledger.phase.start({ id });
    for (let run = 0; run < 3; run++) await ledger.check({ name: "test" });
    await ledger.note({ text: text() });
    await ledger.phase.commit({ id, summary: text() });
  }
  await ledger.handoff({ summary: text(), next: text() });
  await ledger.workflow.finish({ summary: text() });
  const events: RecordedEvent[] = [];
  for await (const event of ledger.read()) events.push(event);
  await ledger.close();
  fs.rmSync(join(cwd, ".git", "cairn"), { recursive: true });
  return events;
}

const template = await workThrough();
const { journal } = openContext({ cwd }, FEATURES);
const catalog = new Catalog(BUILT_IN_EVENTS);
let tree = Tree.of(
  new Map(Array.from({ length: FILES }, (_, index) => [pathOf(index), `100644 ${hex(40)}`])),
);

/** The blobs of one check, after an edit to two files. */
async function storeCheck(): Promise<Record<"blob" | "listing" | "results", string>> {
  tree = tree.with(
    new Map([drawn * 7, drawn * 11].map((index) => [pathOf(index % FILES), `100644 ${hex(40)}`])),
  );
  const pieces: string[] = [];
  for (const piece of tree.pieces()) pieces.push(await journal.putBlob(piece));
  const tests = texts
    .slice(0, TESTS)
    .map((name, index) => ({ name: name.slice(0, 50), file: pathOf(index) }));
  const output = tests
    .map(({ name, file }) => ` ✓ ${file} > ${name} ${Number.parseInt(hex(2), 16)}ms\n`)
    .join("");
  return {
    blob: await journal.putBlob(Buffer.from(output)),
    listing: await journal.putBlob(Buffer.from(pieces.join("\n"))),
    results: await journal.putBlob(Buffer.from(JSON.stringify(tests))),
  };
}

/** Only this machine's own workflows have blobs and activity here. The others' events came by `sync`. */
async function writeWorkflow(isOwn: boolean): Promise<void> {
  const [workflow, worktree] = [hex(10), hex(16)];
  let stored = { blob: hex(64), listing: hex(64), results: hex(64) };
  for (const { type, data: original } of template) {
    if (isOwn && type === "check.ran") stored = await storeCheck();
    const changes: Record<string, unknown> = { workflow, worktree, ...stored };
    const data = JSON.parse(JSON.stringify(original), (key, value) => changes[key] ?? value);
    await journal.append(catalog.draftsOf([{ type, data }]));
  }
  for (let call = 0; isOwn && call < CALLS_A_WORKFLOW; call++) {
    const source = { agent: "claude", worktree, sighting: hex(16) };
    const result = { outcome: "ok", exitCode: 0, symptom: null, payload: { sha256: hex(64), bytes: 2000 } };
    const called = {
      ...source,
      ...result,
      kind: "shell",
      tool: "Bash",
      command: text().slice(0, 90),
      files: [],
    };
    const used = { ...source, input: 50_000, cached: 45_000, output: 300, model: "a-model" };
    for (const event of [
      { type: "agent.tool_called", data: called },
      { type: "agent.tokens_used", data: used },
    ])
      await journal.append(catalog.draftsOf([{ ...event, session: workflow }]));
  }
}

const realNow = Date.now;
for (let day = 0; day < DAYS; day++) {
  Date.now = () => realNow() - (DAYS - day) * DAY_MS;
  for (let count = 0; day % 7 < 5 && count < PEOPLE * WORKFLOWS_A_DAY; count++)
    await writeWorkflow(count % PEOPLE === 0);
}
await journal.close();

// Blobs from the last hour would stay.
Date.now = () => realNow() + DAY_MS / 12;
const onDisk = (): number =>
  Number.parseInt(execFileSync("du", ["-sk", ".git/cairn"], { cwd, encoding: "utf8" }), 10) * 1024;
const megabytes = (bytes: number): string => `${Math.round(bytes / 1e6)} MB`;
const ledger = await openLedger({ cwd });
const [diskBefore, { events }, cpu] = [onDisk(), await ledger.verify(), process.cpuUsage()];
const { usage } = await ledger.prune({ yes: true });
const { user, system } = process.cpuUsage(cpu);
const after = await ledger.verify();
await ledger.close();
if (!after.ok) throw new Error("The pruned ledger does not verify.");

for (const part of ["work", "activity", "blobs"] as const)
  console.log(
    `| A year: ${part} | ${megabytes(usage.before[part])} | ${megabytes(usage.after[part])} after a prune |`,
  );
console.log(
  `| A year: all, in disk blocks | ${megabytes(diskBefore)} | ${megabytes(onDisk())} after a prune |`,
);
console.log(
  `| A year: events | ${events} | ${after.events} after ${Math.round((user + system) / 1e6)} s of CPU |`,
);
