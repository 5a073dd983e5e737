import * as Schema from "effect/Schema";
import { chooseCheck } from "../../../projections/evidence/checks.js";
import { countsFor } from "../../../projections/evidence/decide.js";
import { CheckRan } from "../../../projections/evidence/events.js";
import { type Receipt, receiptOf } from "../../../projections/evidence/state.js";
import { describeDuration, describeOutcome } from "../../../projections/evidence/views.js";
import { firstFew, oneLine } from "../../../projections/kernel/text.js";
import {
  attempt,
  CurrentCall,
  type OpGen,
  record,
  redactor,
  setting,
  withJournal,
  workspace,
} from "../../operation/context.js";
import { Argument, optionalText, seconds, workflow } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { type Recorded, withRedactions } from "../../operation/recorded.js";
import { runCommand } from "../../platform/run-command.js";
import { checksSetting } from "../evidence/settings.js";
import { owningWorkflow } from "../workflow/owner.js";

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
    timeout: seconds("stop it after this many seconds"),
    workflow,
  },
  cli: { positional: ["name"], trailing: "command" },
  *run(input): OpGen<Checked> {
    const here = yield* workspace;
    const { signal, onOutput, inheritsInput = false } = yield* CurrentCall;
    const checks = yield* setting(checksSetting);
    // A separate redactor, since the result counts only the redactions in what is stored.
    const naming = yield* redactor;
    const { name, command, named } = chooseCheck(checks, input, (args) => naming.value(args));
    const owner = yield* owningWorkflow(here, input.workflow);
    // A ledger that cannot take the receipt should say so before the check has run for minutes.
    yield* withJournal((journal) => journal.requireWritable("work"));

    const cwd = input.command?.length ? here.cwd : here.root;
    const timeoutSeconds = input.timeout ?? named?.timeoutSeconds;
    const before = yield* attempt(() => here.tree());
    const { output, ...result } = yield* attempt((interruption) =>
      runCommand({ command, cwd, timeoutSeconds, signals: [signal, interruption], inheritsInput, onOutput }),
    );
    const after = yield* attempt(() => here.tree());

    const redacting = yield* redactor;
    const { text, isCut } = output.finish();
    const blob = yield* withJournal((journal) => journal.putBlob(Buffer.from(redacting.text(text))));
    const folder = here.pathInTree(cwd);
    const { event, redactions } = yield* record(CheckRan, {
      name,
      workflow: owner,
      worktree: here.worktree,
      command,
      folder,
      ...result,
      before: before.fingerprint,
      after: after.fingerprint,
      output: { blob, bytes: output.bytes, isCut },
    });

    const warnings: string[] = [];
    if (!countsFor(named, { command, folder })) {
      warnings.push(
        `This does not meet the check, which cairn.json defines otherwise. Run: cairn check ${name}`,
      );
    }
    if (before.fingerprint !== after.fingerprint) {
      const changed = after.changesSince(before).map(({ path }) => path);
      warnings.push(
        `The receipt is stale, since these changed during the run: ${firstFew(changed, 5)}. Rerun it, or list what it writes in .gitignore.`,
      );
    }
    return { ...receiptOf(event), redactions: redactions + redacting.count, warnings };
  },
  text: (checked) => {
    const { name, durationMs, id, warnings } = checked;
    const summary = `Check ${name} ${describeOutcome(checked)} in ${describeDuration(durationMs)}. Receipt ${id}.`;
    return withRedactions(checked, summary, ...warnings.map(oneLine));
  },
  exitStatus: ({ exitCode }) => exitCode,
});
