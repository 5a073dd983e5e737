// Turns an operation's declaration into a command, and what was typed into the operation's input.
import { type Command, InvalidArgumentError, Option } from "commander";
import { CairnError } from "../../projections/kernel/errors.js";
import type { Operation } from "../operation/operation.js";
import { type Field, fieldsOf } from "./fields.js";
import { withExample } from "./help.js";

export interface CommandCall {
  readonly operation: Operation;
  readonly input: Record<string, unknown>;
  readonly common: { readonly json?: boolean; readonly dir?: string; readonly actor?: string };
}

const COMMON_OPTIONS = [
  ["--json", "print one JSON document"],
  ["--dir <path>", "the ledger's folder (default: CAIRN_DIR, else found from here)"],
  ["--actor <name>", "who is acting (default: CAIRN_ACTOR, else the coding agent or the user)"],
] as const;

export function addCommonOptions(command: Command, isHidden = false): void {
  for (const [flags, description] of COMMON_OPTIONS) {
    const option = new Option(flags, description).hideHelp(isHidden);
    if (!command.options.some(({ long }) => long === option.long)) command.addOption(option);
  }
}

/** `trailing` is the arguments after `--`, for an operation that runs a command. */
export function declareCommand(
  command: Command,
  operation: Operation,
  trailing: readonly string[],
  run: (request: CommandCall) => void,
): void {
  const { positional = [], trailing: trailingField } = operation.cli ?? {};
  const fields = fieldsOf(operation).filter(({ name }) => name !== trailingField);
  const byPosition = positional.flatMap((wanted) => fields.filter(({ name }) => name === wanted));
  // A list, and an argument that may be left out, can also be given by name.
  const isNeeded = (field: Field): boolean => field.isRequired && field.kind !== "list";
  const options = new Map(
    fields
      .filter((field) => !(isNeeded(field) && byPosition.includes(field)))
      .map((field) => [field, optionOf(field, operation, field.isRequired && !byPosition.includes(field))]),
  );

  withExample(command, operation.example)
    .description(operation.description)
    .aliases(operation.cli?.aliases ?? []);
  for (const field of byPosition) {
    const name = field.kind === "list" ? `${field.name}...` : field.name;
    command.argument(isNeeded(field) ? `<${name}>` : `[${name}]`, field.description);
  }
  for (const option of options.values()) command.addOption(option);
  if (trailingField !== undefined) command.usage(`${command.usage()} [-- ${trailingField}...]`);
  addCommonOptions(command);

  command.action(() => {
    const typed = command.optsWithGlobals();
    const input = Object.fromEntries(
      [...options].map(([field, option]) => [field.name, typed[option.attributeName()]]),
    );
    for (const [index, { name, kind }] of byPosition.entries()) {
      if (kind === "list") {
        const given = [...command.args.slice(index), ...(input[name] ?? [])];
        if (given.length > 0) input[name] = given;
        continue;
      }
      if (command.args[index] !== undefined && input[name] !== undefined) {
        throw new CairnError(
          "INVALID_INPUT",
          `The ${name} was given twice.`,
          `For example: ${operation.example}`,
        );
      }
      input[name] ??= command.args[index];
    }
    if (trailingField !== undefined) input[trailingField] = trailing;
    run({ operation, input, common: typed });
  });
}

function optionOf(field: Field, { cli }: Operation, isMandatory: boolean): Option {
  const { name, flag, kind, choices, description } = field;
  if (kind === "switch") return new Option(`--${flag}`, description);
  const placeholder = name === cli?.fromFile ? "file" : kind === "number" ? "number" : "text";
  const remark = isMandatory ? " (required)" : kind === "list" ? " (repeatable)" : "";
  const option = new Option(`--${flag} <${placeholder}>`, description + remark);
  if (choices !== null) option.choices(choices);
  if (kind === "number") option.argParser(parseNumber);
  if (kind === "list") option.argParser(collect);
  return option.makeOptionMandatory(isMandatory);
}

export function collect(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

export function parseNumber(text: string): number {
  if (/^\d+(?:\.\d+)?$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a number, in digits and with no sign.");
}
