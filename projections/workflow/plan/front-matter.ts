// The YAML between two lines of dashes at the top of a Markdown file.
import { parse } from "yaml";
import { isObject } from "../../kernel/json.js";
import { invalidPlan } from "./plan.js";
import { linesText } from "./source.js";

interface Parts {
  /** With its lines of dashes. Empty if there is none. */
  readonly head: string;
  readonly body: string;
}

const MAX_LENGTH = 64 * 1024;

export function splitFrontMatter(text: string): Parts {
  const opening = /^\s*--- *\n(?=[\w-]+:)/.exec(text)?.[0];
  const closing = opening === undefined ? null : /\n--- *(?:\n|$)/.exec(text.slice(opening.length));
  if (opening === undefined || closing === null) return { head: "", body: text };
  const end = opening.length + closing.index + closing[0].length;
  return { head: linesText(text.slice(0, end).split("\n")), body: text.slice(end) };
}

/** Every value in it is text. */
export function parseFrontMatter(head: string): Record<string, unknown> {
  if (head.length > MAX_LENGTH)
    throw invalidPlan("has over 64 KiB of front matter.", "Move the detail below it.");
  // Agents write titles with a colon or a backtick and no quotes, which YAML forbids.
  const yaml = head
    .slice(0, -3)
    .replace(
      /^([ -]*(?:name|title|overview|content): )([^\s"'|>].*)$(?=\n *(?:[\w-]+:|- |$))/gm,
      (_, name: string, value: string) => name + JSON.stringify(value.trim()),
    );
  try {
    const value: unknown = parse(yaml, { schema: "failsafe", logLevel: "error", uniqueKeys: false });
    return isObject(value) ? value : {};
  } catch (error) {
    const problem = (error as Error).message.split("\n")[0]?.replace(/:$/, "");
    throw invalidPlan(`has front matter that is not valid YAML: ${problem}.`, "Correct it there.");
  }
}
