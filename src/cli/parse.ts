import { Command, CommanderError } from "commander";
import { CairnError } from "../../projections/kernel/errors.js";
import { type Operation, operationsIn } from "../operations/operation.js";
import { AREAS } from "../operations/registry.js";
import { addCommonOptions, declareCommand, type Request } from "./command.js";
import { mainHelp } from "./help.js";
import { print } from "./print.js";
import { declareShells, SHELLS, type Shell } from "./shells.js";

declare const CAIRN_VERSION: string;

/** Returns null if help or the version was asked for, and has been printed. */
export async function parseArguments(args: readonly string[]): Promise<Request | Shell | null> {
  const word = commandWord(args);
  const wanted = AREAS.filter(({ commands }) => commands.includes(word));
  const isKnown = (wanted.length > 0 || SHELLS.includes(word)) && !["--help", "-h"].includes(args[0] ?? "");
  const areas = await Promise.all((isKnown ? wanted : AREAS).map(({ load }) => load()));
  const operations = areas.flatMap(operationsIn);

  const dashes = args.indexOf("--");
  const isTyped = (name: string): boolean =>
    name
      .split(" ")
      .every((part, index) => (index === 0 ? part === word : args.slice(0, dashes).includes(part)));
  const runsCommand =
    dashes !== -1 && operations.some(({ name, cli }) => cli?.trailing !== undefined && isTyped(name));
  let request: Request | Shell | null = null;
  let current = rootCommand();
  const program = current;
  program.hook("preSubcommand", (_, subcommand) => {
    current = subcommand;
  });
  const run = (parsed: Request | Shell): void => {
    request = parsed;
  };
  for (const operation of operations)
    declareCommand(commandFor(program, operation), operation, runsCommand ? args.slice(dashes + 1) : [], run);
  if (!isKnown || wanted.length === 0) declareShells(program, run);

  try {
    program.parse(args.length === 0 ? ["--help"] : runsCommand ? args.slice(0, dashes) : args, {
      from: "user",
    });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode !== 0) throw usageError(error, current, args);
  }
  return request;
}

/** The first word that is neither a common option nor the value of one. */
function commandWord(args: readonly string[]): string {
  const isValue = (index: number): boolean => ["--dir", "--actor"].includes(args[index - 1] ?? "");
  return args.find((arg, index) => !arg.startsWith("-") && !isValue(index)) ?? "";
}

function rootCommand(): Command {
  const program = new Command("cairn")
    .version(CAIRN_VERSION, "--version", "print the version")
    .helpCommand(false)
    .enablePositionalOptions()
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .configureOutput({ writeOut: (text) => print("stdout", text), writeErr: () => {} })
    .exitOverride();
  addCommonOptions(program);
  program.helpInformation = () => mainHelp(program.commands);
  return program;
}

function commandFor(program: Command, { name }: Operation): Command {
  const [first = "", verb] = name.split(" ");
  const top = program.commands.find((command) => command.name() === first) ?? program.command(first);
  if (verb === undefined) return top;
  addCommonOptions(top, true);
  const command = top.helpCommand(false).command(verb);
  top.description(top.commands.map((sub) => sub.name()).join(" | "));
  return command;
}

function usageError({ code, message }: CommanderError, group: Command, args: readonly string[]): CairnError {
  const verb = group.parent && group.commands.find((command) => args.includes(command.name()));
  const words = [group.parent?.name(), group.name(), verb?.name()].filter(Boolean).join(" ");
  const problem =
    code === "commander.help"
      ? `${words} needs a command`
      : message.replace(/^error: /, "").replace("\n", " ");
  return new CairnError("INVALID_INPUT", problem, `See: ${words} --help`);
}
