// Reads plans, and notices when a workflow's plan file has been edited.

import { existsSync, realpathSync } from "node:fs";
import { join, resolve, sep } from "node:path";
import * as Effect from "effect/Effect";
import type { Redactor } from "../../../projections/kernel/redaction/redact.js";
import { isInTree, isSecretFile } from "../../../projections/shared/paths.js";
import type { Workflow } from "../../../projections/workflow/model.js";
import type { PlanVersion } from "../../../projections/workflow/revise.js";
import { followPlan } from "../../../projections/workflow/revise.js";
import { isElsewhere, noWorkflow, roster } from "../../../projections/workflow/roster.js";
import { withDrafts } from "../../../projections/workflow/state.js";
import { sha256Hex } from "../../engine/log/digest.js";
import type { Point } from "../../engine/replay/filter.js";
import type { Op, OpGen } from "../../operation/context.js";
import { attempt, op, query, redactor, withJournal } from "../../operation/context.js";
import { readTextFile } from "../../platform/text-file.js";
import type { Workspace } from "../../platform/workspace.js";
import { workflowAt } from "./owner.js";

export interface ReadPlan extends PlanVersion {
  /** Redacted. */
  readonly content: string;
  readonly redactions: number;
}

function contentOf(given: unknown, redacting: Redactor): string {
  const text = typeof given === "string" ? given : JSON.stringify(given, null, 2);
  return redacting.text(text.replaceAll("\r\n", "\n"));
}

/** `given` is a plan's text, or the value that JSON would give. */
export const planFrom = op(function* (given: unknown, source: string | null): OpGen<ReadPlan> {
  const { readPlan } = yield* attempt(() => import("../../../projections/workflow/plan/read.js"));
  const [parts, whole] = [yield* redactor, yield* redactor];
  const plan = yield* attempt(async () => readPlan(given, (value) => parts.value(value)));
  const content = contentOf(given, whole);
  const digests = plan.phases.map(({ isDone: _, key: _key, ...phase }) =>
    sha256Hex(JSON.stringify(phase)).slice(0, 16),
  );
  return { plan, source, content, blob: sha256Hex(content), digests, redactions: parts.count };
});

export function keepPlan({ content }: ReadPlan): Op<string> {
  return withJournal((journal) => journal.putBlob(Buffer.from(content)));
}

/** The plan file, if it differs from the version on record. A file that is gone changes nothing. */
export const editedPlan = op(function* (here: Workspace, workflow: Workflow): OpGen<ReadPlan | null> {
  const file = workflow.base?.planFile;
  // The log may come from another clone, so the path is not trusted to be a plan's.
  const path =
    file && isPlanFile(file) && workflow.status === "open" && workflow.plan?.source === file
      ? resolve(here.root, file)
      : null;
  if (
    !file ||
    path === null ||
    !existsSync(path) ||
    !realpathSync(path).startsWith(join(realpathSync(here.root), sep))
  )
    return null;
  const given = yield* attempt(() => readTextFile(path, "INVALID_PLAN"));
  return sha256Hex(contentOf(given, yield* redactor)) === workflow.plan?.blob
    ? null
    : yield* planFrom(given, file);
});

export function isPlanFile(path: string): boolean {
  return /\.(?:md|markdown|mdx|txt|jsonl?)$/i.test(path) && isInTree(path) && !isSecretFile(path);
}

/** For reading, which records nothing: the workflow as its plan file now has it, or why that cannot be read. */
export function withEditedPlan(
  here: Workspace,
  workflow: Workflow,
): Op<{ workflow: Workflow; problem: string | null }> {
  return Effect.match(editedPlan(here, workflow), {
    onSuccess: (edited) => ({
      workflow: edited === null ? workflow : withDrafts(workflow, followPlan(workflow, edited)),
      problem: null,
    }),
    onFailure: ({ message }) => ({
      workflow,
      problem: `${workflow.base?.planFile} has changed, and is not followed: ${message}`,
    }),
  });
}

/** The chosen workflow, as its plan file has it if it is here. */
export const plannedWorkflow = op(function* (
  here: Workspace,
  name: string | undefined,
  at: Point | undefined,
): OpGen<Workflow> {
  const chosen = yield* workflowAt(here, name, at);
  if (chosen === null) throw noWorkflow();
  const isAway =
    at !== undefined ||
    (yield* query({ roster }, (states) => isElsewhere(states.roster, chosen.id, here.place)));
  return isAway ? chosen : (yield* withEditedPlan(here, chosen)).workflow;
});
