import {
  statementsIn,
  statementsOfDecision,
  statementsOfWorkflow,
} from "../../../projections/context/intent.js";
import { describeContact, type Reality, realityOf } from "../../../projections/context/reality.js";
import { decisionIndex, decisionsWith } from "../../../projections/decisions/state.js";
import { judgeRequired } from "../../../projections/evidence/decide.js";
import { describeCheck } from "../../../projections/evidence/views.js";
import { counted } from "../../../projections/kernel/text.js";
import { relevantTo } from "../../../projections/shared/postings.js";
import { sheet } from "../../../projections/shared/rendering.js";
import { checksOfWorkflow } from "../../../projections/workflow/phases.js";
import { attempt, type OpGen, query, workspace } from "../../operation/context.js";
import { flag, list, optionalText, workflow } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { evidenceAt } from "../evidence/evidence.js";
import { workflowAt } from "../workflow/owner.js";
import { changedPaths, withAddedLines } from "./changed.js";
import { survey } from "./sources.js";

const MAX_DECISIONS = 200;
const VERDICTS = {
  clear: "nothing conflicts",
  review: "a person should review it",
  unknown: "no conflict was found, but not all could be checked",
};

export const check = defineOperation({
  name: "context check",
  description:
    "Hold changed files against the stated goals, constraints and anti-goals, and list what is unknown",
  example: 'cairn context check --task "Refactor the login" --enforce',
  input: {
    files: list("a changed file (default: what is uncommitted, or has changed in the workflow)"),
    task: optionalText("what the change is for"),
    intents: list("more intent, with labels such as Goal:, Constraints: and Anti-goals:"),
    base: optionalText("count the commits since this branch or commit as changes too"),
    enforce: flag("exit 1 unless it is clear"),
    workflow,
  },
  cli: { positional: ["files"], aliases: ["reality-check"] },
  *run(input): OpGen<Reality & { readonly isEnforced: boolean }> {
    const here = yield* workspace;
    const { task = "", intents = [], base } = input;
    const chosen = yield* workflowAt(here, input.workflow);
    const files =
      input.files?.map((path) => here.pathInTree(path)) ?? (yield* changedPaths(here, chosen, base));
    const subject = { text: task, files, workflow: chosen?.id ?? null };
    const decided = yield* query({ decisionIndex }, (states) =>
      decisionsWith(states.decisionIndex, relevantTo(states.decisionIndex, subject, MAX_DECISIONS)),
    );
    const { documents, problems } = yield* survey(here);
    const statements = [
      ...documents.flatMap(({ path, text }) => statementsIn(path, text)),
      ...intents.flatMap((text) => statementsIn("--intent", text)),
      ...decided
        .filter(({ status, isErased }) => status === "approved" && !isErased)
        .flatMap(statementsOfDecision),
      ...(chosen === null ? [] : statementsOfWorkflow(chosen)),
    ];
    const checks = judgeRequired(
      chosen ? checksOfWorkflow(chosen) : [],
      yield* evidenceAt(here, subject.workflow),
    );
    const doubts = [
      ...(checks.length === 0 ? ["No check is required, so nothing verifies the change"] : []),
      ...checks
        .filter(({ standing }) => standing !== "fresh")
        .map((unmet) => `Check ${unmet.name} ${describeCheck(unmet)}`),
      ...decided
        .filter(({ status, isErased }) => status !== "approved" || isErased)
        .map(
          ({ id, isErased }) =>
            `Decision ${id} may be relevant, and is ${isErased ? "erased" : "unreviewed"}`,
        ),
      ...problems,
    ];
    // A declared document may state an anti-goal, so its own lines never count as conflicts.
    const stating = new Set(documents.map(({ path }) => path));
    const changed = (yield* attempt(() => withAddedLines(here, files, base))).map((file) =>
      stating.has(file.path) ? { ...file, added: [] } : file,
    );
    return { ...realityOf(changed, task, statements, doubts), isEnforced: input.enforce ?? false };
  },
  text: ({ verdict, files, conflicts, bearing, unknown }) =>
    sheet(`Checked ${counted(files.length, "file")}: ${VERDICTS[verdict]}.`, {
      Conflict: conflicts.map(describeContact),
      Applies: bearing.map(describeContact),
      Unknown: unknown,
    }),
  exitStatus: ({ verdict, isEnforced }) => (isEnforced && verdict !== "clear" ? 1 : 0),
});
