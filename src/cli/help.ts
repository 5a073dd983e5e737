import type { Command } from "commander";
import type { Audience, Feature } from "../operation/feature.js";

const GROUPS: Readonly<Record<Exclude<Audience, "daily">, string>> = {
  setup: "Setting agents up",
  knowledge: "What they should know",
  teams: "Teams",
  review: "Reviewers",
  audit: "Auditors and CI",
  runtimes: "Authors of runtimes",
};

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

/** `cairn --help`, which must fit one screen: the daily commands in full, and the rest by who needs them. */
export function mainHelp(commands: readonly Command[], sources: readonly Feature["help"][]): string {
  const namesFor = (audience: Audience): string[] => sources.flatMap((help) => help?.[audience] ?? []);
  const daily = namesFor("daily").flatMap((name) => commands.filter((command) => command.name() === name));
  return [
    "Usage: cairn COMMAND [--json] [--dir PATH] [--actor NAME]",
    "The record of an agent's work that the next agent, and an auditor, can trust.",
    "",
    "Every day:",
    ...daily.map((command) => `  ${command.name().padEnd(9)}${command.description() || verbsOf(command)}`),
    ...Object.entries(GROUPS).map(
      ([audience, title]) => `${`${title}:`.padEnd(23)}${namesFor(audience as Audience).join(", ")}`,
    ),
    "",
    "Each command has help with an example: cairn COMMAND --help. Also --version.",
    "",
  ].join("\n");
}
