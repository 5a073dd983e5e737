// The command reference, read from the same commands that print the help.
import { Command, type Option } from "commander";
import { addCommonOptions, declareCommand } from "../../src/cli/command.js";
import { exampleOf } from "../../src/cli/help.js";
import { declareShells } from "../../src/cli/shells.js";
import { METHODS } from "../methods.js";

interface Entry {
  readonly command: Command;
  /** Null for a command that is no operation. */
  readonly method: string | null;
}

/** A flag that this many commands describe alike is explained once, at the top. */
const SHARED_BY = 10;

export function commandsPage(): string[] {
  const entries = allEntries();
  const groups = new Set(entries.map(groupOf));
  const common = new Command();
  addCommonOptions(common);
  const everywhere = common.options.map(optionLine);
  const lines = entries.flatMap(({ command }) => command.options.map(optionLine));
  const shared = [...new Set(lines)].filter(
    (line) => !everywhere.includes(line) && lines.filter((other) => other === line).length >= SHARED_BY,
  );
  return [
    "# Commands",
    [...groups].map((group) => `[${group}](#${group})`).join(", "),
    "A command is also a method of the [SDK](sdk.md#operations), with the same words unless its entry names another.\n" +
      "[Errors](errors.md) has the exit statuses. Every command takes:",
    everywhere.join("\n"),
    "Those that say so also take:",
    shared.join("\n"),
    ...[...groups].flatMap((group) => [
      `## ${group}`,
      ...entries
        .filter((entry) => groupOf(entry) === group)
        .flatMap((entry) => blocksOf(entry, everywhere, shared)),
    ]),
  ];
}

function allEntries(): Entry[] {
  const shells = new Command();
  declareShells(shells, () => {});
  const operations = [...METHODS].map(([method, operation]) => {
    const command = new Command(operation.name);
    declareCommand(command, operation, [], () => {});
    return { command, method };
  });
  return [...operations, ...shells.commands.map((command) => ({ command, method: null }))];
}

function groupOf({ command }: Entry): string {
  return command.name().split(" ")[0] as string;
}

function blocksOf(entry: Entry, everywhere: readonly string[], shared: readonly string[]): string[] {
  const { command, method } = entry;
  const name = command.name();
  const options = command.options.filter((option) => !everywhere.includes(optionLine(option)));
  const alsoTaken = options.filter((option) => shared.includes(optionLine(option)));
  const isArgument = ({ description }: Option): boolean =>
    command.registeredArguments.some((argument) => description.startsWith(argument.description));
  const sentences = [
    command.description(),
    alsoTaken.length > 0 && `Takes ${alsoTaken.map(({ long }) => `\`${long}\``).join(", ")}`,
    command.aliases().length > 0 &&
      `Also spelt ${command
        .aliases()
        .map((alias) => `\`${alias}\``)
        .join(", ")}`,
    method === null ? "It has no method" : method !== name.replace(" ", ".") && `Its method is \`${method}\``,
  ];
  const fields = [
    ...command.registeredArguments.map((argument) => {
      const word = argument.name() + (argument.variadic ? "..." : "");
      const flag = options.find(({ description }) => description.startsWith(argument.description))?.long;
      return `- \`${argument.required ? `<${word}>` : `[${word}]`}\`${flag ? ` or \`${flag}\`` : ""}: ${argument.description}`;
    }),
    ...options.filter((option) => !alsoTaken.includes(option) && !isArgument(option)).map(optionLine),
    ...(command.usage().match(/\[-- .*\]/g) ?? []).map(
      (trailing) => `- \`${trailing}\`: the program and its arguments`,
    ),
  ];
  return [
    name.includes(" ") ? `### ${name}` : "",
    `${sentences.filter(Boolean).join(". ")}.`,
    `    ${exampleOf(command)}`,
    fields.join("\n"),
  ].filter(Boolean);
}

function optionLine({ flags, long, argChoices, description }: Option): string {
  return `- \`${argChoices === undefined ? flags : `${long} ${argChoices.join("|")}`}\`: ${description}`;
}
