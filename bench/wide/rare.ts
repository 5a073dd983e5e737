// What is not done every day, and what costs the next command its snapshots.
import * as fs from "node:fs";
import { join } from "node:path";
import type { Part } from "./day.ts";
import { FACES } from "./faces.ts";

/** These read the whole log by their nature. */
const audit: Part = async ({ act, untimed, words }) => {
  const { id } = await untimed("note", { text: words.text() });
  const earlier = new Date(Date.now() - 600_000).toISOString();
  await act("verify");
  await act("doctor");
  await act("audit gate");
  await act("audit explain", { reason: words.text() });
  await act("audit repair");
  await act("audit checkpoint", { out: "../ledger.checkpoint" });
  await act("audit prove", { event: id });
  await act("audit export", { out: "../ledger.cairn" });
  await act("audit diff", { from: earlier });
  await act("status --at", { at: earlier });
  await act("graph trace", { id: "tool:create_issue" });
};

/** Another clone's note arrives: first as the newest event, then as one that belongs before our last. */
const arrivals: Part = async ({ act, untimed, words, cwd }) => {
  const clone = await FACES.CLI(cwd);
  const dir = "../clone";
  for (const age of ["newer", "older"]) {
    await clone.call("note", { text: words.text(), dir });
    // Long enough for the next command to keep it in a snapshot.
    if (age === "older") await untimed("note", { text: words.text(3000) });
    await untimed("resume");
    await clone.call("sync", { dir });
    await untimed("sync");
    await act(`resume, after a sync of ${age} events`);
  }
};

const loss: Part = async ({ act, cwd }) => {
  fs.rmSync(join(cwd, ".git/cairn/cache"), { recursive: true });
  await act("resume, after the cache is lost");
};

/** The time is that until the watch has caught up with an edit. */
const watching: Part = async ({ act, cwd }) => {
  fs.appendFileSync(join(cwd, "src/tracker.ts"), "\nprocess.env.WATCHED;\n");
  await act("graph watch, until it is in step");
};

const moving: Part = async ({ act }) => {
  await act("move, into PostgreSQL", { to: "postgres" });
  await act("move, out of it", { to: "files", dir: "../moved" });
};

const pruning: Part = async ({ act }) => {
  await act("prune");
  await act("prune --yes", { yes: true });
};

/** An agent's turn, for the hook. */
const turn: Part = async ({ act, words, cwd }) => {
  const shell = { tool_name: "Bash", tool_input: { command: "ls" }, tool_use_id: words.hex() };
  const edit = {
    tool_name: "Edit",
    tool_input: { file_path: join(cwd, words.file()) },
    tool_use_id: words.hex(),
  };
  await act("SessionStart", { source: "compact" });
  await act("UserPromptSubmit", { prompt: words.text() });
  for (const [name, call] of Object.entries({ "a command": shell, "an edit": edit }))
    for (const event of ["PreToolUse", "PostToolUse"]) await act(`${event}, ${name}`, call);
  await act("Stop", { last_assistant_message: words.text() });
};

const erasure: Part = async ({ act, untimed, words }) => {
  const { id } = await untimed("message send", { text: words.text() });
  await act("erase", { id, reason: words.text() });
  await act("resume, after an erasure");
};

export const RARE: Readonly<Record<string, Part>> = {
  audit,
  arrivals,
  loss,
  watching,
  moving,
  pruning,
  turn,
  erasure,
};
