import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import { type CairnError, toCairnError } from "../../projections/kernel/errors.js";
import { decodeOrRefuse, type Fields } from "../../projections/shared/schema.js";
import type { Store } from "../engine/stores/store.js";
import type { CallOptions, LedgerContext, Op, OpGen } from "./context.js";
import { CurrentCall, CurrentLedger, op } from "./context.js";

/** A use case, declared once. The SDK's method and the CLI's command, flags and help all come from this. */
export interface Operation<Input = never, Output = unknown> {
  /** The command's name, such as "phase commit". */
  readonly name: string;
  readonly description: string;
  readonly example: string;
  /** @internal */
  readonly input: Schema.Top;
  /** @internal */
  readonly cli?: CommandLineHints;
  /** @internal Includes it in `cairn mcp --tool all` and in its group. Otherwise `--tool` must give its full name. */
  readonly mcp?: true | McpHints;
  /** It changes nothing, which lets an MCP client run it without asking. */
  readonly isReadOnly?: boolean;
  /** @internal */
  run(input: Input): Effect.Effect<Output, CairnError, CurrentLedger>;
  /** What a person or an agent reads, when JSON was not asked for. */
  text(output: Output, input: Input): string;
  /** Bytes that go to standard output exactly as they are, in place of the text. */
  raw?(output: Output, input: Input): Uint8Array | string | null;
  /** A remark for standard error, so that it stays out of piped output. */
  notice?(output: Output): string | null;
  exitStatus?(output: Output): number;
}

/** Every other field becomes a flag, and a list becomes a repeatable flag with a singular name. */
export interface CommandLineHints {
  readonly positional?: readonly string[];
  /** The field that takes the arguments after `--`. The command then passes output and Ctrl-C through. */
  readonly trailing?: string;
  /** A field whose flag names a file, or `-` for standard input, that holds its value. */
  readonly fromFile?: string;
  /** The field that takes the name of that file, unless it is given. */
  readonly fileName?: string;
  /** Other spellings of its last word. */
  readonly aliases?: readonly string[];
  /** The command goes on until Ctrl-C, which aborts the call's signal. It prints through `onOutput`. */
  readonly runsUntilStopped?: boolean;
}

export interface McpHints {
  /** Fields offered only if `--tool` gives the full name, since they run programs or use the caller's paths. */
  readonly without?: readonly string[];
  /** Replacement help for text fields whose own help mentions the command line. */
  readonly descriptions?: Readonly<Record<string, string>>;
}

interface Declaration<Of extends Fields, Output>
  extends Omit<Operation<Schema.Struct.Type<Of>, Output>, "input" | "run"> {
  readonly input: Of;
  run(input: Schema.Struct.Type<Of>): OpGen<Output> | Op<Output>;
}

export function defineOperation<Of extends Fields, Output>(
  declaration: Declaration<Of, Output>,
): Operation<Schema.Struct.Type<Of>, Output> {
  const run = op(function* (input: Schema.Struct.Type<Of>): OpGen<Output> {
    return yield* declaration.run(input);
  });
  return { ...declaration, input: Schema.Struct(declaration.input), run };
}

/** The name and help that a wrapping operation takes from the original. */
export function describedAs(operation: Operation): Pick<Operation, "name" | "description" | "example"> {
  return operation;
}

export function fieldNames(operation: Operation): string[] {
  return Object.keys((operation.input as Schema.Struct<Fields>).fields);
}

/** Checks the input, runs the operation, and turns any failure into a `CairnError`. */
export function invoke<Output>(
  operation: Operation<never, Output>,
  context: LedgerContext,
  input: unknown,
  options: CallOptions = {},
): Effect.Effect<Output, CairnError> {
  const refusal = {
    code: "INVALID_INPUT",
    subject: operation.name,
    // Telling a terminal from a pipe loads a module, so the channel is asked for only when the input is wrong.
    get hint(): string {
      return options.channel === undefined ? fieldsHint(operation) : `For example: ${operation.example}`;
    },
  } as const;
  const schema = operation.input as unknown as Schema.ConstraintDecoder<never>;
  return Effect.suspend(() => operation.run(decodeOrRefuse(schema, input ?? {}, refusal))).pipe(
    Effect.tap(() =>
      context.local === undefined ? Effect.void : Effect.promise(() => refreshQuietly(context)),
    ),
    Effect.catchDefect((defect) => Effect.fail(toCairnError(defect))),
    Effect.provideService(CurrentLedger, context),
    Effect.provideService(CurrentCall, options),
  );
}

/** The example is a command line, which says little to a caller of the SDK. */
function fieldsHint(operation: Operation): string {
  const names = fieldNames(operation);
  return names.length === 0 ? "Pass no fields." : `Pass an object. Its fields are: ${names.join(", ")}.`;
}

/** The operation has already succeeded, so a failure here only leaves the local copy stale. */
async function refreshQuietly({ journal, local }: LedgerContext): Promise<void> {
  await (await import("./recover.js")).refreshCopy(journal, local as Store).catch(() => {});
}
