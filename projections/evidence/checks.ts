// The checks that `cairn.json` names.

import * as Schema from "effect/Schema";
import { CairnError } from "../kernel/errors.js";
import { distinct } from "../kernel/lists.js";
import { suggest } from "../kernel/nearest.js";
import { derivedName } from "../kernel/redaction/derived-name.js";
import { Redactor, type Surroundings } from "../kernel/redaction/redact.js";
import { slug } from "../kernel/text.js";
import { isInTree, plainPath } from "../shared/paths.js";
import { Argument, NO_NUL, Text, TimeoutSeconds } from "../shared/schema.js";

export interface NamedCheck {
  readonly name: string;
  readonly command: readonly string[];
  readonly isRequired: boolean;
  readonly timeoutSeconds: number | undefined;
  /** What it depends on. Without them, the whole tree. */
  readonly paths?: readonly string[] | undefined;
  /** The JUnit report that it writes. */
  readonly junit?: string | undefined;
}

const CommandLine = Schema.Union([Text.check(NO_NUL), Schema.NonEmptyArray(Argument)]);
const TreePath = Text.check(
  Schema.makeFilter((path: string) => isInTree(path) && !path.startsWith("!"), {
    expected: "a path from the top of the tree",
  }),
);

export const ChecksSetting = Schema.Record(
  Schema.String,
  Schema.Union([
    ...CommandLine.members,
    Schema.Struct({
      command: CommandLine,
      required: Schema.optionalKey(Schema.Boolean),
      timeout: Schema.optionalKey(TimeoutSeconds),
      paths: Schema.optionalKey(Schema.NonEmptyArray(TreePath)),
      junit: Schema.optionalKey(TreePath),
    }),
  ]),
);

/** The one spelling of a check's name, whatever its case and spacing. Empty if nothing of it is usable. */
export function checkName(text: string): string {
  return slug(text, /[^\p{L}\p{M}\p{N}_.:]+/gu);
}

export function requireCheckName(text: string): string {
  const name = checkName(text);
  if (name !== "") return name;
  throw new CairnError(
    "INVALID_INPUT",
    `"${text}" cannot be the name of a check.`,
    'Use a word, such as "test".',
  );
}

export function namedChecks(setting: typeof ChecksSetting.Type): NamedCheck[] {
  const names = Object.keys(setting).map(checkName);
  const repeated = names.sort().find((name, index) => name !== "" && name === names[index + 1]);
  if (repeated !== undefined) {
    throw new CairnError(
      "INVALID_CONFIG",
      `cairn.json names the check "${repeated}" twice.`,
      "Case and spacing do not count, so rename one.",
    );
  }
  return Object.entries(setting).map(([name, entry]) => {
    const full = typeof entry === "object" && "command" in entry ? entry : { command: entry };
    const command = typeof full.command === "string" ? argumentList(full.command) : full.command;
    return {
      name: requireCheckName(name),
      command,
      isRequired: full.required ?? true,
      timeoutSeconds: full.timeout,
      paths: full.paths && distinct(full.paths.map(plainPath)).sort(),
      junit: full.junit,
    };
  });
}

/** A simple command runs without a shell, so the same arguments typed after `--` meet the check. */
function argumentList(line: string): readonly string[] {
  const isPlain =
    /^[\w@%+:,./-]+(?: +[\w@%+=:,./-]+)*$/.test(line.trim()) && !/^\s*(?:exit|cd|\.|:)(?: |$)/.test(line);
  return isPlain ? line.trim().split(/ +/) : ["sh", "-c", line];
}

export function isSameCommand(one: readonly string[], other: readonly string[]): boolean {
  return one.length === other.length && one.every((word, index) => word === other[index]);
}

export interface ChosenCheck {
  readonly name: string;
  readonly command: readonly string[];
  /** The check of that name in `cairn.json`. */
  readonly named: NamedCheck | undefined;
}

/** Works out what to run from a name, a command or both. A name that is made from a command holds no free text. */
export function chooseCheck(
  checks: readonly NamedCheck[],
  request: { readonly name?: string | undefined; readonly command?: readonly string[] | undefined },
  redact: (command: readonly string[]) => readonly string[],
): ChosenCheck {
  const { name: typed, command = [] } = request;
  const names = checks.map(({ name }) => name);
  const usage = "cairn check --name NAME -- COMMAND…";
  if (command[0] === "" || (typed === undefined && command.length === 0)) {
    const hint = `Run ${names.length === 0 ? usage : `cairn check NAME, with one of: ${names.join(", ")}`}`;
    throw new CairnError("INVALID_INPUT", "There is nothing to run.", hint);
  }
  const sameCommand = checks.find((check) => isSameCommand(check.command, command));
  const given = typed ?? sameCommand?.name;
  const spelled = requireCheckName(given ?? redact(command).join(" "));
  const name = given === undefined ? derivedName(spelled, "check") : spelled;
  const named = checks.find((check) => check.name === name);
  if (command.length > 0) return { name, command, named };
  if (named !== undefined) return { name, command: named.command, named };
  const nearest = names.length === 0 ? "" : `${suggest(name, names)} `;
  const hint = `${nearest}To give the command yourself: ${usage.replace("NAME", name)}`;
  throw new CairnError("NOT_FOUND", `cairn.json names no check "${name}".`, hint);
}

/** The checks that `cairn.json` requires everywhere, then `more`. A plan may name a check by its command. */
export function requiredNames(checks: readonly NamedCheck[], more: readonly string[]): string[] {
  const spelling = (name: string): string =>
    name.replace(/^sh-c-/, "").replace(/^(npm|pnpm|yarn)-run-/, "$1-");
  const meant = (name: string): string =>
    (
      checks.find((check) => check.name === name) ??
      checks.find(({ command }) => spelling(checkName(command.join(" "))) === spelling(name))
    )?.name ?? name;
  return distinct([
    ...checks.filter(({ isRequired }) => isRequired).map(({ name }) => name),
    ...more.map(meant),
  ]);
}

/** Redacts the commands, so that they can be compared with those of receipts. */
export function withRedactedCommands(
  checks: readonly NamedCheck[],
  surroundings: Surroundings,
): NamedCheck[] {
  return checks.map((check) => ({ ...check, command: new Redactor(surroundings).value(check.command) }));
}
