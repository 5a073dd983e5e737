import * as Effect from "effect/Effect";
import { toCairnError } from "../../../../projections/kernel/errors.js";
import { clip, prose } from "../../../../projections/kernel/text.js";
import type { LedgerContext } from "../../../operation/context.js";
import { invoke } from "../../../operation/operation.js";
import { resume } from "../../overview/resume.js";

/** Codex takes about 2,500 tokens from a hook, and Claude Code and Cursor 10,000 characters. Warnings need room too. */
const MAX_BYTES = 6500;
const ENDING_BYTES = 1000;

/** The brief as a hook gives it. If there can be none, the agent is told why. */
export async function briefFor(context: LedgerContext): Promise<string> {
  try {
    return withinLimit((await Effect.runPromise(invoke(resume, context, {}))).brief);
  } catch (thrown) {
    const { message, hint } = toCairnError(thrown);
    return `Cairn has no brief to give. ${prose(clip(`${message} ${hint}`, ENDING_BYTES))}`;
  }
}

/** Essential lines may exceed the budget, and an agent would cut off the end, which holds the next action. */
function withinLimit(brief: string): string {
  const bytes = Buffer.from(brief);
  if (bytes.length <= MAX_BYTES) return brief;
  const start = bytes.toString("utf8", 0, bytes.lastIndexOf("\n", MAX_BYTES - ENDING_BYTES));
  const ending = bytes.toString("utf8", bytes.indexOf("\n", bytes.length - ENDING_BYTES));
  return `${start}\n\nCut short here. \`cairn resume\` prints all of it.\n${ending}`;
}
