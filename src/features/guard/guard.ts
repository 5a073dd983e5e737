import * as Schema from "effect/Schema";
import type { PolicyEffect } from "../../../projections/decisions/events.js";
import type { Question } from "../../../projections/decisions/state.js";
import { resolveCommand } from "../../../projections/decisions/views.js";
import {
  askingPermission,
  describeMatch,
  EFFECTS,
  type PolicyMatch,
  verdictOf,
} from "../../../projections/guard/verdict.js";
import { oneLine } from "../../../projections/kernel/text.js";
import { attempt, fail, type OpGen, redactor, withJournal, workspace } from "../../operation/context.js";
import { at, flag, list, optionalText } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { stagedPaths } from "../../platform/changes.js";
import { pathToText } from "../../platform/entries.js";
import { put } from "../decisions/questions.js";
import { workflowAndPhase } from "../workflow/owner.js";
import { findingsFor } from "./enforce.js";

export interface Guarded {
  readonly verdict: PolicyEffect;
  /** The strictest first. */
  readonly findings: readonly PolicyMatch[];
  /** The question that `ask` put to a person. */
  readonly question: Question | null;
  readonly exitCode: number;
}

/** 2 and 3 mean bad usage and a damaged ledger, as they do for every command. */
const EXIT_CODES: Readonly<Record<PolicyEffect, number>> = { allow: 0, block: 1, review: 4, warn: 5 };

const HEADLINES: Readonly<Record<PolicyEffect, string>> = {
  allow: "Allowed.",
  warn: "Allowed, with a warning.",
  review: "A person must review this first.",
  block: "Blocked.",
};

export const guard = defineOperation({
  name: "guard",
  description: "Check an intent, a command or files against policies and guard memories",
  example: 'cairn guard --command "git push --force"',
  mcp: true,
  input: {
    intent: optionalText("what you are about to do"),
    commands: list("a shell line that you are about to run"),
    files: list("a file that you are about to change"),
    staged: flag("the files that are staged in git"),
    ask: flag("if it needs review, ask a person"),
    failOn: Schema.optional(
      Schema.Literals(["warn", "review", "block"]).annotate({
        description: "the mildest verdict that does not exit 0 (default: warn)",
      }),
    ),
    at,
  },
  cli: { positional: ["intent"] },
  *run(input): OpGen<Guarded> {
    const { intent = null, commands = [], files = [], staged, failOn = "warn" } = input;
    if (intent === null && commands.length + files.length === 0 && !staged) {
      const hint = "Give an intent, --command, --file or --staged.";
      return yield* fail("INVALID_INPUT", "There is nothing to check.", hint);
    }
    const here = yield* workspace;
    const inIndex = staged ? yield* attempt(() => stagedPaths(here.cwd)) : [];
    const action = {
      intent,
      commands,
      files: [...new Set([...files.map((path) => here.pathInTree(path)), ...inIndex.map(pathToText)])],
    };
    const look = withJournal((journal) => findingsFor(journal, here, action, input.at));
    let findings = yield* look;
    let question: Question | null = null;
    if (input.ask && verdictOf(findings) === "review") {
      const reviews = findings.filter(({ effect }) => effect === "review");
      ({ question } = yield* put({
        ...askingPermission((yield* redactor).value(action)),
        ...(yield* workflowAndPhase(here, {})),
        policies: reviews.map(({ eventId }) => eventId),
        evidence: reviews.map(({ eventId }) => `It needs review: cairn decision show ${eventId}`),
        recommendation: null,
        isBlocking: false,
        expiresAt: null,
      }));
      findings = yield* look;
    }
    const verdict = verdictOf(findings);
    const fails = EFFECTS.indexOf(verdict) >= EFFECTS.indexOf(failOn);
    return { verdict, findings, question, exitCode: fails ? EXIT_CODES[verdict] : 0 };
  },
  text: ({ verdict, findings, question }) => {
    const next =
      question === null
        ? "To ask, add --ask."
        : `It is asked. A person can answer: ${resolveCommand(question)}`;
    return [
      HEADLINES[verdict],
      ...findings.map((finding) => `  ${oneLine(describeMatch(finding))}`),
      ...(verdict === "review" ? [next] : []),
    ].join("\n");
  },
  exitStatus: ({ exitCode }) => exitCode,
});
