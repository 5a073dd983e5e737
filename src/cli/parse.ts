import { Command, CommanderError } from "commander";
import { FEATURES } from "../features.js";
import { commandsOf, type Lazy, loadAll } from "../operation/feature.js";
import type { Operation } from "../operation/operation.js";
import { addCommonOptions, type CommandCall, declareCommand } from "./command.js";
import { mainHelp, withExample } from "./help.js";
import { print } from "./print.js";
import { declareShells, SHELL_HELP, SHELLS, type Shell } from "./shells.js";
import { usageError } from "./usage.js";

declare const CAIRN_VERSION: string;

/** Returns null if help or the version was asked for, and has been printed. */
export async function parseArguments(args: readonly string[]): Promise<CommandCall | Shell | null> {
  if (args.length === 0 || args[0] === "help") return parseArguments([...args.slice(1), "--help"]);
  const word = commandWord(args);
  const wanted = commandsUnder(word);
  const isKnown = (wanted.length > 0 || SHELLS.includes(word)) && !["--help", "-h"].includes(args[0] ?? "");
  const asksVersion = ["--version", "-v"].includes(args[0] ?? "");
  const operations = await loadAll(isKnown || asksVersion ? wanted : commandsOf(FEATURES).values());

  const dashes = args.indexOf("--");
  const isTyped = (name: string): boolean =>
    name
      .split(" ")
      .every((part, index) => (index === 0 ? part === word : args.slice(0, dashes).includes(part)));
  const runsCommand =
    dashes !== -1 && operations.some(({ name, cli }) => cli?.trailing !== undefined && isTyped(name));
  let request: CommandCall | Shell | null = null;
  const program = rootCommand();
  const run = (parsed: CommandCall | Shell): void => {
    request = parsed;
  };
  for (const operation of operations)
    declareCommand(commandFor(program, operation), operation, runsCommand ? args.slice(dashes + 1) : [], run);
  if (!isKnown || wanted.length === 0) declareShells(program, run);

  try {
    program.parse(runsCommand ? args.slice(0, dashes) : args, { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode !== 0) throw usageError(error, program);
  }
  return request;
}

/** Most commands have their method's name. For one that does not, such as `start`, its whole feature is loaded. */
function commandsUnder(word: string): Lazy<Operation>[] {
  const named = [...commandsOf(FEATURES)].flatMap(([path, load]) =>
    path.split(".")[0] === word ? load : [],
  );
  const owners = FEATURES.filter(({ help = {} }) => Object.values(help).flat().includes(word));
  return named.length > 0 ? named : [...commandsOf(owners).values()];
}

/** The first word that is neither a common option nor the value of one. */
function commandWord(args: readonly string[]): string {
  const isValue = (index: number): boolean => ["--dir", "--actor"].includes(args[index - 1] ?? "");
  return args.find((arg, index) => !arg.startsWith("-") && !isValue(index)) ?? "";
}

function rootCommand(): Command {
  const program = new Command("cairn")
    .version(CAIRN_VERSION, "-v, --version", "print the version")
    .helpCommand(false)
    .enablePositionalOptions()
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .configureOutput({ writeOut: (text) => print("stdout", text), writeErr: () => {} })
    .exitOverride();
  addCommonOptions(program);
  program.helpInformation = () =>
    mainHelp(program.commands, [...FEATURES.map(({ help }) => help), SHELL_HELP]);
  return program;
}

/** A group's help has the example of its first verb. */
function commandFor(program: Command, { name, example }: Operation): Command {
  const [first = "", verb] = name.split(" ");
  if (verb === undefined) return program.command(first);
  const group =
    program.commands.find((command) => command.name() === first) ??
    withExample(program.command(first), example).helpCommand(false);
  addCommonOptions(group, true);
  return group.command(verb);
}
