import * as Effect from "effect/Effect";
import { clip } from "../../../projections/kernel/text.js";
import { baselineOf, briefOf, DEFAULT_BUDGET } from "../../../projections/overview/brief.js";
import type { Status } from "../../../projections/overview/status.js";
import type { GitState } from "../../../projections/overview/tree-sections.js";
import type { Fitted } from "../../../projections/shared/budget.js";
import { type Op, type OpGen, withJournal, workspace } from "../../operation/context.js";
import { at, count, workflow } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { pathToText } from "../../platform/entries.js";
import { git } from "../../platform/git.js";
import type { Workspace } from "../../platform/workspace.js";
import { ownChangesSince } from "../evidence/trees.js";
import { progressAt } from "./progress.js";

export interface Resumed extends Omit<Fitted, "text"> {
  /** Markdown. */
  readonly brief: string;
  readonly budget: number;
  readonly nextAction: string;
}

const MAX_FAILURE_LINES = 8;
const MAX_LINE_LENGTH = 160;

export const resume = defineOperation({
  name: "resume",
  description: "Print the brief that a fresh agent needs",
  example: "cairn resume --budget 1000",
  mcp: true,
  isReadOnly: true,
  input: { budget: count(`the most tokens to spend (default: ${DEFAULT_BUDGET})`), workflow, at },
  *run(input): OpGen<Resumed> {
    const { budget = DEFAULT_BUDGET } = input;
    const here = yield* workspace;
    const head = here.isRepository && input.at === undefined ? (here.head ?? headOf(here.root)) : null;
    if (head !== null) here.prefetchStaged();
    const { situation, status, tree } = yield* progressAt(here, { ...input, isBrief: true });
    const since = baselineOf(situation);
    const changes = since && (yield* ownChangesSince(here, since.tree, since.at, tree));
    const state = head === null || tree === null ? null : yield* Effect.promise(() => gitStateOf(here, head));
    const failures = yield* failuresOf(status);
    const { text, ...fitted } = briefOf(situation, status, { changes, failures, git: state }, budget);
    return { brief: text, budget, ...fitted, nextAction: status.nextAction };
  },
  text: ({ brief }) => brief,
});

async function headOf(root: string): Promise<string | null> {
  const line = await git(root, ["log", "-1", "--no-show-signature", "--format=%h %s"]).catch(() => null);
  return line && pathToText(line).trim();
}

async function gitStateOf(here: Workspace, head: string | Promise<string | null>): Promise<GitState> {
  return { head: await head, uncommitted: await here.changed().catch(() => null), stashes: here.stashes };
}

function failuresOf({ checks }: Status): Op<Map<string, string[]>> {
  return withJournal(async (journal) => {
    const failures = new Map<string, string[]>();
    for (const { name, standing, receipt } of checks) {
      const output =
        standing === "failed" && receipt !== null ? await journal.getBlob(receipt.output.blob) : null;
      if (output === null) continue;
      const lines = new TextDecoder().decode(output).split("\n");
      const last = lines.filter((line) => line.trim() !== "").slice(-MAX_FAILURE_LINES);
      failures.set(
        name,
        last.map((line) => clip(line, MAX_LINE_LENGTH)),
      );
    }
    return failures;
  });
}
