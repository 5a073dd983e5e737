import type { Command } from "commander";

const DAILY = ["start", "phase", "check", "note", "handoff", "status", "resume", "log", "finish", "verify"];
const WIDTH = 76;

const examples = new WeakMap<Command, string>();

export function withExample(command: Command, example: string): Command {
  examples.set(command, example);
  return command.addHelpText("after", `\nExample:\n  ${example}`);
}

export function exampleOf(command: Command): string | undefined {
  return examples.get(command);
}

export function verbsOf(group: Command): string {
  return group.commands.map((verb) => verb.name()).join(" | ");
}

/** `cairn --help`, which must fit one screen: the daily commands in full, and the rest by name. */
export function mainHelp(commands: readonly Command[]): string {
  const daily = DAILY.flatMap((name) => commands.filter((command) => command.name() === name));
  const others = commands.filter((command) => !daily.includes(command)).map((command) => command.name());
  const wrapped = others.join(", ").match(new RegExp(`\\S.{0,${WIDTH}}(?= |$)`, "g")) ?? [];
  return [
    "Usage: cairn COMMAND [--json] [--dir PATH] [--actor NAME]",
    "The record of an agent's work that the next agent, and an auditor, can trust.",
    "",
    "Every day:",
    ...daily.map((command) => `  ${command.name().padEnd(9)}${command.description() || verbsOf(command)}`),
    "",
    "More:",
    ...wrapped.map((line) => `  ${line}`),
    "",
    "Each command has help with an example: cairn COMMAND --help. Also --version.",
    "",
  ].join("\n");
}
