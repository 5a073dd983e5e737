import { EXIT_STATUS } from "../../../projections/kernel/errors.js";
import { counted, oneLine } from "../../../projections/kernel/text.js";
import { attempt, CurrentCall, CurrentLedger, type OpGen } from "../../operation/context.js";
import { optionalText } from "../../operation/fields.js";
import { defineOperation, type Operation } from "../../operation/operation.js";

/** `appended` is what this import added. The other counts are of the transcripts as a whole. */
export interface Imported {
  readonly transcripts: number;
  readonly appended: number;
  readonly toolCalls: number;
  readonly failedToolResults: number;
  readonly filesEdited: number;
  /** Lines that are not a JSON object. */
  readonly unparsableLines: number;
  /** Lines of a type that Cairn does not know. */
  readonly unknownLines: number;
  readonly warnings: readonly string[];
  /** Files that could not be read to their end. */
  readonly problems: readonly string[];
}

function importFrom(
  agent: "claude" | "codex",
  product: string,
): Operation<{ readonly path?: string | undefined }, Imported> {
  return defineOperation({
    name: `import ${agent}`,
    description: `Record what ${product} did, from its transcripts`,
    example: `cairn import ${agent}`,
    input: { path: optionalText("a transcript or a folder of them (default: this repository's)") },
    cli: { positional: ["path"] },
    *run({ path }): OpGen<Imported> {
      const { importTranscripts } = yield* attempt(() => import("./import-all.js"));
      const [context, call] = [yield* CurrentLedger, yield* CurrentCall];
      return yield* attempt(() => importTranscripts(context, agent, path, call));
    },
    text: importedText,
    notice: ({ warnings, problems }) => [...warnings, ...problems].map(oneLine).join("\n"),
    exitStatus: ({ problems }) => (problems.length === 0 ? 0 : EXIT_STATUS.INVALID_INPUT),
  });
}

function importedText(imported: Imported): string {
  const { transcripts, appended, toolCalls, failedToolResults, filesEdited, unparsableLines, unknownLines } =
    imported;
  const held = `${counted(toolCalls, "tool call")} (${failedToolResults} failed), ${counted(filesEdited, "file")} edited`;
  const skipped = `Skipped ${counted(unparsableLines, "broken line")} and ${unknownLines} of unknown type.`;
  return [
    `Read ${counted(transcripts, "transcript")}: ${held}.`,
    ...(unparsableLines + unknownLines === 0 ? [] : [skipped]),
    appended === 0 ? "Nothing was new." : `Recorded ${counted(appended, "event")}. See: cairn log --sessions`,
  ].join("\n");
}

export const claude = importFrom("claude", "Claude Code");
export const codex = importFrom("codex", "Codex");
