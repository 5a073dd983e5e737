// `history.ts DIR EVENTS FILES SEED` builds a repository with two years of past, of which a tenth is work events.
// One piece of work is really done. The rest are copies of it in other words, between agents' tool calls.

import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { mock } from "node:test";
import { type Ledger, type NewEvent, openLedger, type RecordedEvent } from "../../dist/lib/index.js";
import {
  BUILT_IN_EVENTS,
  BUILT_IN_PROJECTIONS,
  builtInNamed,
  Catalog,
  DAY_MS,
  FEATURES,
  openContext,
} from "../internals.ts";
import { SOURCE_FILES, sourceFile, Words } from "./words.ts";

const [cwd = "", ...numbers] = process.argv.slice(2);
const [events = 0, files = 0, seed = 1] = numbers.map(Number);

const SPAN_MS = 730 * DAY_MS;
const EVENTS_PER_COPY = 500;
const MAX_COMMIT_LENGTH = 42;
const CONFIG = {
  checks: { test: ["git", "--version"] },
  decisions: { allowSelfApproval: true },
  memory: { allowSelfApproval: true },
  context: { sources: ["AGENTS.md", "docs/guide"] },
  delegation: {
    workers: { docs: { endpoint: "local", kinds: ["documentation"], command: ["echo", "{task}"] } },
  },
};

const words = new Words(seed);
/** What each copy says otherwise, with the way to make its stand-in. */
const variable = new Map<string, () => string>();

function varying(make: () => string, first = make()): string {
  variable.set(first, make);
  return first;
}

const text = (length?: number): string => varying(() => words.text(length));
const name = (first?: string): string => varying(() => words.hex(first?.length), first);
const file = (): string => varying(() => words.file());

function write(path: string, content: string): void {
  fs.mkdirSync(dirname(join(cwd, path)), { recursive: true });
  fs.writeFileSync(join(cwd, path), content);
  // An index that is as young as its files makes git read every one of them again.
  fs.utimesSync(join(cwd, path), 1e9, 1e9);
}

function createRepository(): void {
  fs.cpSync(join(import.meta.dirname, "../../examples/assistant/fixtures/unsafe"), cwd, { recursive: true });
  write("cairn.json", JSON.stringify(CONFIG));
  for (const path of ["AGENTS.md", "docs/guide/rules.md"]) write(path, words.text(400));
  for (let index = 0; index < files; index++)
    write(
      index < SOURCE_FILES ? sourceFile(index) : `vendor/${index % 50}/${index % 2500}/${index}.rs`,
      words.text(),
    );
  const git = (...args: string[]): unknown => execFileSync("git", args, { cwd });
  git("init", "-q", "--initial-branch=main");
  git("add", ".");
  git(
    "-c",
    "user.name=bench",
    "-c",
    "user.email=bench@example.com",
    "-c",
    "gc.auto=0",
    "commit",
    "-qm",
    "Start",
  );
  git("init", "-q", "--bare", "../remote.git");
  git("remote", "add", "origin", join(cwd, "../remote.git"));
}

async function workThrough(ledger: Ledger): Promise<void> {
  const phases = ["design", "build", "test"];
  name((await ledger.workflow.start({ goal: text(8), plan: phases })).workflow?.id);
  const { id: session } = await ledger.session.start({ id: name(), title: text(6) });
  for (const id of phases) {
    await ledger.phase.start({ id });
    await ledger.turn.start({ prompt: text() });
    for (const step of ["model", "tool"]) await ledger.step(`${id}/${step}`, text, { session });
    await ledger.turn.end({});
    await ledger.note({ text: text(), files: [file()] });
    await ledger.check({ name: "test" });
    await ledger.phase.commit({ id, summary: text(), files: [file()] });

    const task = await ledger.task.add({ id: name(), title: text(8), files: [file()] });
    await ledger.task.claim({ id: task.id });
    await ledger.task.complete({ id: task.id, summary: text() });
  }
  await ledger.checkpoint.save({ state: { said: text() } });
  await ledger.message.send({ text: text(), to: "claude" });
  await ledger.message.read();

  const { decision } = await ledger.decision.record({ title: text(8), reason: text(), files: [file()] });
  await ledger.decision.approve({ id: decision.id });
  const question = await ledger.decision.ask({ question: text(12), options: ["yes", "no"] });
  await ledger.decision.resolve({ id: question.id, answer: "yes" });
  for (const review of [ledger.memory.approve, ledger.memory.reject])
    await review({ ids: [(await ledger.memory.propose({ text: text(), files: [file()] })).id] });

  const pack = await ledger.pack.add({ text: words.text(2000), label: text(4) });
  await ledger.pack.get({ id: name(pack.id), lines: "1" });
  await ledger.pack.clean({ ids: [pack.id] });
  await ledger.context.record({ task: text(8), sources: ["AGENTS.md"] });

  await ledger.delegate.judge({
    task: text(8),
    files: Array.from({ length: 21 }, (_, at) => sourceFile(at)),
  });
  const run = { worker: "docs", task: text(8), scopes: ["docs"], execute: true };
  const { receipt } = await ledger.delegate.run(run, { channel: "terminal" });
  await ledger.delegate.review({ id: receipt.id, verdict: "accept" });
  await ledger.handoff({ summary: text(), next: text(10), to: "codex" });
  await ledger.workflow.finish({ summary: text() });
}

/** One session of an agent: turns of twenty calls, each with its tokens. */
function agentActivity(count: number, worktree: string): NewEvent[] {
  const session = words.hex(32);
  return Array.from({ length: count }, (_, index) => {
    const event = (type: string, data: object): NewEvent => ({
      type: `agent.${type}`,
      session,
      data: { agent: "claude", worktree, sighting: words.hex(24), ...data },
    });
    if (index === 0) return event("started", { model: "model" });
    if (index % 42 < 2) return event(index % 42 === 0 ? "answered" : "prompted", { text: words.text() });
    if (index % 2 === 0)
      return event("tokens_used", { input: 20_000, cached: 19_000, output: 90, model: "model" });
    const kind = ["shell", "edit", "read"][words.below(3)];
    const failed = words.below(20) === 0;
    return event("tool_called", {
      kind,
      tool: kind,
      command: kind === "shell" ? `npm test -- ${words.text(4)}` : null,
      files: kind === "shell" ? [] : [words.file()],
      outcome: failed ? "failed" : "ok",
      exitCode: null,
      symptom: failed ? words.hex(16) : null,
      payload: null,
    });
  });
}

/** Runs of events that can share a commit: of one log, and none naming another by its id. */
function commitsOf(original: readonly RecordedEvent[]): RecordedEvent[][] {
  const commits: RecordedEvent[][] = [];
  for (const event of original) {
    const isApart = ({ id, type }: RecordedEvent): boolean =>
      builtInNamed(type).log !== builtInNamed(event.type).log || JSON.stringify(event.data).includes(id);
    if (commits.at(-1)?.some(isApart) === false) commits.at(-1).push(event);
    else commits.push([event]);
  }
  return commits;
}

async function writeCopies(original: readonly RecordedEvent[]): Promise<void> {
  const { journal, workspace } = openContext({ cwd, actor: "claude" }, FEATURES);
  const { worktree } = workspace();
  const catalog = new Catalog(BUILT_IN_EVENTS);
  const append = async (some: readonly NewEvent[]): Promise<readonly RecordedEvent[]> =>
    (await journal.append(catalog.draftsOf(some))).events;
  const firsts = [...variable.keys(), ...original.map(({ id }) => id)];
  const differing = new RegExp(firsts.map(RegExp.escape).join("|"), "g");
  const commits = commitsOf(original);
  const pieces = Math.max(1, Math.round(events / EVENTS_PER_COPY));

  for (let piece = 0; piece < pieces; piece++) {
    const standIns = new Map([...variable].map(([first, make]) => [first, make()]));
    for (const commit of piece === 0 ? [] : commits) {
      const json = JSON.stringify(
        commit.map(({ type, actor, session, data }) => ({ type, actor, session, data })),
      );
      const copies = await append(
        JSON.parse(json.replace(differing, (first) => standIns.get(first) ?? first)),
      );
      for (const [index, { id }] of copies.entries()) standIns.set(commit[index].id, id);
    }
    const calls = agentActivity(Math.min(events, EVENTS_PER_COPY) - original.length, worktree);
    while (calls.length > 0) await append(calls.splice(0, MAX_COMMIT_LENGTH));
    mock.timers.tick(SPAN_MS / pieces);
  }
  // A ledger in use has its snapshots.
  await journal.query({ ...BUILT_IN_PROJECTIONS }, () => {});
  await journal.close();
}

createRepository();
mock.timers.enable({ apis: ["Date"], now: Date.now() - SPAN_MS });
const ledger = await openLedger({ cwd, actor: "claude" });
await workThrough(ledger);
const original = await Array.fromAsync(ledger.read({ log: "all" }));
await ledger.close();
await writeCopies(original);
