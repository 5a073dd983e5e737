import * as Schema from "effect/Schema";
import { chooseCheck } from "../../../projections/evidence/checks.js";
import { countsFor } from "../../../projections/evidence/decide.js";
import { CheckRan } from "../../../projections/evidence/events.js";
import { type Receipt, receiptOf } from "../../../projections/evidence/state.js";
import { describeDuration, describeOutcome } from "../../../projections/evidence/views.js";
import { Redactor } from "../../../projections/kernel/redaction/redact.js";
import { firstFew, oneLine } from "../../../projections/kernel/text.js";
import { TimeoutSeconds } from "../../../projections/shared/schema.js";
import {
  attempt,
  CurrentCall,
  CurrentLedger,
  type OpGen,
  record,
  setting,
  withJournal,
  workspace,
} from "../../operation/context.js";
import { Argument, optionalText, workflow } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { type Recorded, withRedactions } from "../../operation/recorded.js";
import { runCommand } from "../../platform/run-command.js";
import { checksSetting } from "../evidence/settings.js";
import { ownerOf } from "../workflow/owner.js";

export type Checked = Recorded & Receipt & { readonly warnings: readonly string[] };

export const check = defineOperation({
  name: "check",
  description: "Run a check, and record a receipt for this exact content",
  example: "cairn check --name test -- npm test",
  mcp: { descriptions: { name: "a check that cairn.json names" } },
  input: {
    name: optionalText("the check's name; one from cairn.json needs no command"),
    command: Schema.optional(
      Schema.Array(Argument).annotate({ description: "the program and its arguments" }),
    ),
    timeout: Schema.optional(TimeoutSeconds.annotate({ description: "stop it after this many seconds" })),
    workflow,
  },
  cli: { positional: ["name"], trailing: "command" },
  *run(input): OpGen<Checked> {
    const here = yield* workspace;
    const { worktree } = here;
    const { surroundings } = (yield* CurrentLedger).journal.author;
    const { signal, onOutput, inheritsInput = false } = yield* CurrentCall;
    const checks = yield* setting(checksSetting);
    const { name, command, named } = chooseCheck(checks, input, (words) =>
      new Redactor(surroundings).value(words),
    );
    const owner = yield* ownerOf(here, input.workflow);
    // A ledger that cannot take the receipt should say so before the check has run for minutes.
    yield* withJournal((journal) => journal.requireWritable("work"));

    const cwd = input.command?.length ? here.cwd : here.root;
    const timeoutSeconds = input.timeout ?? named?.timeoutSeconds;
    const before = yield* attempt(() => here.tree());
    const { output, ...result } = yield* attempt((interruption) =>
      runCommand({
        command,
        cwd,
        timeoutSeconds,
        signals: [signal, interruption],
        inheritsInput,
        onOutput,
      }),
    );
    const after = yield* attempt(() => here.tree());

    const redactor = new Redactor(surroundings);
    const { text, isCut } = output.finish();
    const blob = yield* withJournal((journal) => journal.putBlob(Buffer.from(redactor.text(text))));
    const folder = here.pathInTree(cwd);
    const content = { before: before.fingerprint, after: after.fingerprint };
    const data = {
      name,
      workflow: owner,
      worktree,
      command,
      folder,
      ...result,
      ...content,
      output: { blob, bytes: output.bytes, isCut },
    };
    const { event, redactions } = yield* record(CheckRan, data);

    const warnings: string[] = [];
    if (!countsFor(named, { command, folder })) {
      warnings.push(
        `This does not meet the check, which cairn.json defines otherwise. Run: cairn check ${name}`,
      );
    }
    if (content.before !== content.after) {
      const changed = firstFew(
        after.changesSince(before).map(({ path }) => path),
        5,
      );
      warnings.push(
        `The receipt is stale, since these changed during the run: ${changed}. Rerun it, or list what it writes in .gitignore.`,
      );
    }
    return {
      ...receiptOf(event),
      redactions: redactions + redactor.count,
      warnings,
    };
  },
  text: (checked) => {
    const { name, durationMs, id, warnings } = checked;
    const summary = `Check ${name} ${describeOutcome(checked)} in ${describeDuration(durationMs)}. Receipt ${id}.`;
    return withRedactions(checked, summary, ...warnings.map(oneLine));
  },
  exitStatus: ({ exitCode }) => exitCode,
});
