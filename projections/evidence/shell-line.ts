// Which shell lines are a check and nothing else, so that their exit status is the check's own.

import { shellWords } from "../kernel/text.js";
import type { NamedCheck } from "./checks.js";

export interface BareLine {
  /** The folder that the line first changes to, as it is written. */
  readonly folder: string;
  readonly command: string;
}

/** The folder is literal text: nothing in it is expanded. */
const CHANGE_OF_FOLDER = /^cd +(?:'([^'\n]+)'|"([^"$`\\\n]+)"|([\w@%+:,./][\w@%+:,./-]*)) *&& */;
const MERGED_OUTPUT = " 2>&1";

/** Agents often put `cd FOLDER &&` before a command, and `2>&1` after it. */
export function bareLine(line: string): BareLine {
  const [change = "", single, double, plain] = CHANGE_OF_FOLDER.exec(line.trim()) ?? [];
  const rest = line.trim().slice(change.length);
  const command = rest.endsWith(MERGED_OUTPUT) ? rest.slice(0, -MERGED_OUTPUT.length).trimEnd() : rest;
  return { folder: single ?? double ?? plain ?? ".", command };
}

/** A check's command as one would type it. */
export function lineOf({ command }: Pick<NamedCheck, "command">): string {
  const [program, flag, script = ""] = command;
  return command.length === 3 && program === "sh" && flag === "-c" ? script.trim() : shellWords(command);
}

/** The checks that a line runs. `isRoot` tells whether a folder, as written in the line, is the top of the tree. */
export function checksRunBy(
  line: string,
  checks: readonly NamedCheck[],
  isRoot: (folder: string) => boolean,
): NamedCheck[] {
  // A check's own line may begin with `cd`, or end in `2>&1`.
  const readings = [{ folder: ".", command: line.trim() }, bareLine(line)];
  return checks.filter((check) =>
    readings.some(({ folder, command }) => command === lineOf(check) && isRoot(folder)),
  );
}
