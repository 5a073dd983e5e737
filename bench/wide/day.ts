// A day's work that calls each operation, and leaves nothing open, so that it can be done again.
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import type { Ledger } from "../../dist/lib/index.js";
import type { Input } from "./faces.ts";
import type { Words } from "./words.ts";

/** Calls an operation, and gives its answer. Flags, or words after a comma, may follow its name to set the case apart. */
// biome-ignore lint/suspicious/noExplicitAny: each operation has an answer of its own.
type Act = (name: string, input?: Input) => Promise<any>;

export interface Day {
  readonly act: Act;
  /** For what only sets the next case up. */
  readonly untimed: Act;
  /** For what only the SDK can do. */
  open(): Promise<Ledger>;
  readonly words: Words;
  readonly cwd: string;
}

export type Part = (day: Day) => Promise<void>;

async function each(act: Act, group: string, verbs: string, input?: Input): Promise<void> {
  for (const verb of verbs.split(" ")) await act(`${group} ${verb}`, input);
}

/** Beside the repository, so that the tree stays as it is. */
function outside(cwd: string, path: string, content: object): string {
  fs.mkdirSync(dirname(join(cwd, "..", path)), { recursive: true });
  fs.writeFileSync(join(cwd, "..", path), `${JSON.stringify(content)}\n`);
  return join(cwd, "..", path);
}

const opening: Part = async ({ act, untimed, words, cwd }) => {
  const reason = words.text();
  await untimed("start", { goal: words.text(8) });
  await act("workflow abandon", { reason });
  const { workflow } = await act("start", { goal: words.text(8), plan: "- build\n- docs\n" });
  await act("plan revise", { plan: `- build\n- docs\n\n${words.text()}\n` });
  await act("phase add", { title: "extra" });
  await act("phase revise", { id: "extra", description: words.text(), reason });
  await act("plan show");
  await act("workflow move");
  await act("phase block", { id: "build", reason });
  await act("phase skip", { id: "docs", reason });
  await act("phase reopen", { id: "docs", reason });
  await act("phase start", { id: "build" });
  await act("note", { text: words.text(), files: [words.file()] });
  await act("handoff", { summary: words.text(), next: words.text(10) });
  fs.appendFileSync(join(cwd, words.file()), words.text());
  await act("check", { name: "test" });
  await act("output", { name: "test" });
  for (const name of ["status", "resume", "phase list", "workflow list", "workflow report"]) await act(name);
  await act("report", { format: "md" });
  await act("log");
  await act("log --workflow", { workflow: workflow.id });
  await act("log --type", { types: ["check.ran"], limit: 3 });
  await act("log --sessions", { sessions: true });
  await act("changes");
};

const knowledge: Part = async ({ act, untimed, words }) => {
  const [reason, files] = [words.text(), [words.file()]];
  const first = await act("decision record", { title: words.text(8), reason, files });
  await act("decision approve", { id: first.id });
  const second = await act("decision supersede", { id: first.id, title: words.text(8), reason });
  await act("decision reject", { id: second.id });
  const question = await act("decision ask", { question: words.text(12), options: ["yes", "no"] });
  await act("decision resolve", { id: question.id, answer: "yes" });
  await each(act, "decision", "wait show", { id: question.id });
  await act("decision withdraw", { id: (await untimed("decision ask", { question: reason })).id, reason });
  await act("decision list");
  await act("guard", { commands: ["git push --force"], files });

  const source = await untimed("note", { text: words.text() });
  const { id } = await act("memory propose", { text: words.text(), files, sources: [source.id] });
  await act("memory review");
  await act("memory approve", { ids: [id] });
  await act("memory show", { id });
  await act("memory reject", { ids: [(await act("memory supersede", { id, text: words.text() })).id] });
  await act("memory retract", { id: source.id, reason });
  await act("memory invalidate", { ids: [id] });
  await each(act, "memory", "maintain consolidate list health export");
  await untimed("memory reject", { all: true });
  await act("recall", { query: words.text(6) });

  const pack = await act("pack add", { text: words.text(2000) });
  await act("pack get", { id: pack.id, grep: "cache" });
  await each(act, "pack", "list stats");
  await act("pack clean", { all: true });
};

const runtime: Part = async ({ act, open, words }) => {
  const { id: session } = await act("session start", { title: words.text(6) });
  const inSession: Act = (name, input) => act(name, { session, ...input });
  await inSession("goal set", { text: words.text() });
  await each(inSession, "goal", "pause resume block show");
  for (const _ of [1, 2]) await inSession("queue add", { text: words.text() });
  await inSession("queue edit", { item: "1", text: words.text() });
  await inSession("queue delete", { item: "last" });
  await each(inSession, "queue", "pause resume list clear");
  await inSession("turn start", { prompt: words.text() });
  await inSession("session steer", { text: words.text() });
  await inSession("turn boundary", { key: "tools" });
  await inSession("turn end", { outcome: "failed" });
  await each(inSession, "turn", "retry end list");
  await inSession("queue add", { text: words.text() });
  await each(inSession, "turn", "next end");
  await inSession("goal complete");
  await inSession("checkpoint save", { state: "42" });
  await each(inSession, "checkpoint", "show list");

  const ledger = await open();
  await ledger.step("deploy", () => Promise.reject(new Error("Down")), { session }).catch(() => {});
  await ledger.close();
  await inSession("step resolve", { key: "deploy", result: "42" });
  await inSession("step show", { key: "deploy" });
  await inSession("step list");
  await each(act, "session", "show resume fork", { id: session });
  await act("session list");
};

const team: Part = async ({ act, untimed, words }) => {
  const reason = words.text();
  const { id } = await act("task add", { title: words.text(8), files: [words.file()] });
  await act("task edit", { id, priority: 5 });
  await each(act, "task", "assign show claim renew release", { id });
  await each(act, "task", "ready list next");
  await each(act, "task", "fail cancel reopen", { id, reason });
  await untimed("task claim", { id });
  await untimed("check", { name: "test" });
  await act("task complete", { id });
  await act("task worktree", { id });
  const { added } = await act("task import", { file: "1. Parse\n2. Print\n", prefix: `${words.hex()}-` });
  for (const name of added) await untimed("task cancel", { id: name, reason });
  await act("task worktrees");
  await act("sweep", { apply: true });

  await act("message join", { room: "build" });
  for (const verb of ["read", "wait"]) {
    await act("message send", { text: `@claude ${words.text()}`, room: "build" });
    await each(act, "message", `inbox ${verb}`);
  }
  await act("message list");
  await act("message leave", { room: "build" });
  await each(act, "file", "claim release", { files: [words.file()] });
  await act("file list");
};

const graph: Part = async ({ act }) => {
  await each(act, "graph", "scan check list mermaid");
  await each(act, "graph", "symbol callers neighbours", { node: "createIssue" });
  await each(act, "graph", "imports importers", { node: "src/assistant.ts" });
  await act("graph path", { from: "create_issue", to: "ISSUES_TOKEN" });
  await act("graph impact", { files: ["src/tracker.ts"] });
  await act("graph intent", { task: "Add a tool that creates issues, with validation" });
  const finding = (await act("graph findings")).findings[0].id;
  await act("graph dismiss", { finding, reason: "The gateway sees to it" });
  await each(act, "graph", "restore repair verify", { finding });
};

const context: Part = async ({ act, untimed, words }) => {
  await each(act, "context", "validate snapshot drift references readiness check export");
  await act("context resolve", { task: words.text(8) });
  const plan = await act("context plan", {
    target: "AGENTS.md",
    content: words.text(400),
    summary: "Reword",
  });
  await untimed("decision resolve", { id: plan.change.question, answer: "approve" });
  await act("context apply", { id: plan.id });
  await act("context feature", { name: words.hex(), goal: words.text(8) });
  const use = await act("context record", { task: words.text(8), leak: words.text(8) });
  await untimed("check", { name: "test" });
  await act("context leak", { id: use.id, check: "test" });
};

const delegation: Part = async ({ act, untimed, words }) => {
  await each(act, "delegate", "audit plan workers trust calibration");
  await act("delegate route", { files: ["docs/guide"] });
  await act("delegate judge", { task: words.text(8), files: ["lib/auth.rs"] });
  await act("delegate card");
  await act("delegate respond", {
    number: "1",
    response: "modified",
    planBefore: "Build",
    planAfter: "Test",
  });
  const run = { worker: "docs", task: `Write ${words.text(8)}`, scopes: ["docs"], execute: true };
  await untimed("delegate run", run).catch(() => {});
  const [asked] = (await untimed("log", { types: ["decision.asked"], limit: 1 })).events;
  await untimed("decision resolve", { id: asked.id, answer: "approve" });
  await act("delegate review", { id: (await act("delegate run", run)).receipt.id, verdict: "accept" });
  await act("delegate verify", { number: "1", proof: "test" });
};

const agents: Part = async ({ act, untimed, words, cwd }) => {
  await act("install", { agents: ["claude"] });
  await untimed("install", { agents: ["claude"], remove: true });
  const [timestamp, id, text] = [new Date().toISOString(), words.hex(32), words.text()];
  const prompt = { type: "user", cwd, timestamp, sessionId: id, promptId: id, message: { content: text } };
  await act("import claude", { path: outside(cwd, `${id}.jsonl`, prompt) });
  const opened = { type: "session_meta", timestamp, payload: { id, cwd } };
  await act("import codex", { path: outside(cwd, `rollout-${id}.jsonl`, opened) });
  outside(cwd, ".snipara/activity/timeline.jsonl", {
    eventId: id,
    timestamp,
    kind: "post-tool",
    title: text,
  });
  outside(cwd, ".agent-memory/state.json", { bundle: { gotchas: [{ title: text }] } });
  outside(cwd, ".snitch/events.jsonl", { phase: "tool", receivedAt: timestamp, safeSummary: text });
  await each(act, "import", "snipara agent-memory snitch", { path: ".." });
};

const closing: Part = async ({ act, untimed, words, cwd }) => {
  await untimed("check", { name: "test" });
  await act("phase commit", { id: "build", summary: words.text() });
  for (const id of ["docs", "extra"]) await untimed("phase skip", { id, reason: "Not needed" });
  await act("finish", { summary: words.text() });
  await act("audit key");
  if (!process.env.CAIRN_URL) await act("sync");
  for (const undo of ["checkout -q .", "clean -qfd"]) execFileSync("git", undo.split(" "), { cwd });
};

export const DAY: readonly Part[] = [
  opening,
  knowledge,
  runtime,
  team,
  graph,
  context,
  delegation,
  agents,
  closing,
];
