// Turns the parser's error into one that shows the correct usage.
import type { Command, CommanderError } from "commander";
import { CairnError } from "../../projections/kernel/errors.js";
import { exampleOf, verbsOf } from "./help.js";

/** Commands that people expect of any tool. */
const EXPECTED = new Map([
  ["init", "The first write creates the ledger. To wire up an agent, run: cairn install"],
  ["uninstall", "To take Cairn out of the agents' settings, run: cairn install --remove"],
  ["version", "Try: cairn --version"],
]);

export function usageError({ code, message }: CommanderError, program: Command): CairnError {
  const path = pathTyped(program);
  const command = path.at(-1) as Command;
  const commandName = path.map((step) => step.name()).join(" ");
  const isUnknown = code === "commander.unknownCommand";
  const meant = isUnknown && command === program ? unknownAdvice(program) : undefined;
  // The parser's second line is its guess at a misspelling.
  const lines = message.replace(/^error: /, "").split("\n", meant === undefined ? 2 : 1);
  const problem = code === "commander.help" ? `${commandName} needs a command` : lines.join(" ");
  const example = exampleOf(command);
  const advice = [
    meant,
    code === "commander.excessArguments" && excessAdvice(command),
    command !== program && command.commands.length > 0 && `Use one of: ${verbsOf(command)}`,
    example !== undefined && `For example: ${example}`,
    `See: ${commandName} --help`,
  ];
  return new CairnError("INVALID_INPUT", problem, advice.filter(Boolean).join("\n"));
}

/** The commands that the parser went through, from `cairn` on. */
function pathTyped(command: Command): Command[] {
  const [word = ""] = command.args;
  const next = command.commands.find((sub) => sub.name() === word || sub.aliases().includes(word));
  return next === undefined ? [command] : [command, ...pathTyped(next)];
}

function excessAdvice(command: Command): string {
  if (command.usage().includes("[-- ")) return "Put -- before the command that it is to run.";
  return command.registeredArguments.length > 0
    ? "Put text with spaces in quotes."
    : "Give each value after its flag.";
}

function unknownAdvice({ args: [word = ""], commands }: Command): string | undefined {
  const groups = commands.filter((group) => group.commands.some((verb) => verb.name() === word));
  if (groups.length === 0) return EXPECTED.get(word);
  return `Try: ${groups.map((group) => `cairn ${group.name()} ${word}`).join(", ")}`;
}
