import * as Schema from "effect/Schema";
import { Redactor } from "../../../projections/kernel/redaction/redact.js";
import { counted, firstFew } from "../../../projections/kernel/text.js";
import { board } from "../../../projections/team/board.js";
import { type ImportCounts, importTasks } from "../../../projections/team/import.js";
import { type OpGen, setting, transact, withJournal } from "../../operation/context.js";
import { optionalText } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { type Recorded, recorded, withRedactions } from "../../operation/recorded.js";
import { taskSettings } from "./settings.js";

export interface TasksImported extends Recorded, ImportCounts {
  readonly format: string;
  readonly warnings: readonly string[];
}

const importFile = defineOperation({
  name: "task import",
  description:
    "Add the tasks of a task file or a plan, with their dependencies. Run it again to follow edits",
  example: "cairn task import plan.md",
  mcp: { descriptions: { file: "the text of the task file or plan" } },
  input: {
    file: Schema.Unknown.annotate({ description: "a task file or a plan, or - for standard input" }),
    prefix: optionalText("put this before each id, to keep two files apart"),
  },
  cli: { positional: ["file"], fromFile: "file" },
  *run({ file, prefix = "" }): OpGen<TasksImported> {
    const { plan, redactions } = yield* withJournal(async ({ author }) => {
      const { readTasks } = await import("../../../projections/workflow/plan/read.js");
      const redactor = new Redactor(author.surroundings);
      return { plan: readTasks(file, (value) => redactor.value(value)), redactions: redactor.count };
    });
    const { maxAttempts } = yield* setting(taskSettings);
    const written = yield* transact({ board }, (states) =>
      importTasks(states.board, { plan, prefix, maxAttempts }),
    );
    const { id } = recorded(written);
    return {
      id,
      redactions: written.redactions + redactions,
      format: plan.format,
      warnings: plan.warnings,
      ...written.result,
    };
  },
  text: (imported) => {
    const { added, changed, unchanged, done, missing, warnings } = imported;
    const notes = [
      changed.length > 0 ? `Changed: ${firstFew(changed, 10)}.` : [],
      done.length > 0 ? `Left alone, since the file marks them as done: ${firstFew(done, 10)}.` : [],
      missing.length > 0
        ? `Dependencies that were not found: ${firstFew(missing, 10)}. Import them, and then this file again.`
        : [],
    ].flat();
    const summary = `Added ${counted(added.length, "task")}, changed ${changed.length}, and found ${unchanged.length} unchanged.`;
    return withRedactions(imported, ...warnings, summary, ...notes);
  },
});

export { importFile as import };
