// Tells the job and the pull request what the gate found.

import { appendFile } from "node:fs/promises";
import * as Effect from "effect/Effect";
import { CairnError, messageOf } from "../../../projections/kernel/errors.js";
import { summaryMarkdown, type Verdict } from "../../../projections/report/summary.js";
import { roster } from "../../../projections/workflow/roster.js";
import { attempt, CurrentCall, type OpGen, op, query } from "../../operation/context.js";
import { publish } from "../report/comment.js";
import { summaryFor } from "../report/markdown.js";
import type { Thread } from "../report/threads.js";

/** The verdict, and below it the branch's newest workflow, if it has one. */
export const summaryOf = op(function* (verdict: Verdict, branch: string | null): OpGen<string> {
  if (branch === null) return summaryMarkdown(null, verdict);
  const workflow = yield* query({ roster }, ({ roster: { open, closed } }) =>
    [...open.toReversed(), ...closed].find((entry) => entry.branch === branch),
  );
  return workflow ? yield* summaryFor({ workflow: workflow.id }, verdict) : summaryMarkdown(null, verdict);
});

/** A fork's token, and Dependabot's, can only read. So a comment that fails is remarked on, and fails no job. */
export const commentOn = op(function* (thread: Thread, summary: string): OpGen<string> {
  const { signal } = yield* CurrentCall;
  return yield* Effect.match(
    attempt(() => publish(summary, thread, signal)),
    {
      onSuccess: ({ action }) => `The comment is ${action}.`,
      onFailure: ({ message, hint }) => `No comment was written. ${message.replace(/\.?$/, ".")} ${hint}`,
    },
  );
});

export async function appendSummary(path: string, summary: string): Promise<void> {
  await appendFile(path, summary).catch((cause) => {
    const problem = `The summary cannot be written: ${messageOf(cause)}.`;
    throw new CairnError("INVALID_INPUT", problem, "Give --summary a file in a folder that exists.", cause);
  });
}
