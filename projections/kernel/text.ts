// These escape stored text, so that it cannot act as markup or commands in a terminal, a page or a shell.

/** Control characters other than line feed and tab, and the marks that reorder text or break lines. */
const UNSAFE = /[^\P{Cc}\n\t]|[\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/gu;

function escapeCodeUnit(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** Text for a terminal, with its lines kept. In JSON text the result is still the same JSON. */
export function printable(text: string): string {
  return text.replace(UNSAFE, escapeCodeUnit);
}

/** Text for one line of a terminal. */
export function oneLine(text: string): string {
  return printable(text.replace(/\s+/g, " ").trim());
}

/** Text for one line of Markdown, where it can open no heading, fence, tag, link or image. */
export function prose(text: string): string {
  return oneLine(text)
    .replace(
      /(?<!\\)(\\*)(<(?=[A-Za-z/!?])|\](?=[(:]))/g,
      (_, slashes: string, mark: string) => `${slashes}${slashes}\\${mark}`,
    )
    .replace(/^(?:[#>+*=_|~-]|`{3})/, "\\$&")
    .replace(/^(\d+)([.)]) /, "$1\\$2 ");
}

/** Text as a Markdown code span that it cannot close. */
export function code(text: string): string {
  const line = oneLine(text);
  const longestRun = (line.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
  const fence = "`".repeat(longestRun + 1);
  return longestRun === 0 ? `${fence}${line}${fence}` : `${fence} ${line} ${fence}`;
}

/** An argument list as a POSIX shell would need it typed. */
export function shellWords(command: readonly string[]): string {
  const quote = (word: string): string => `'${word.replaceAll("'", "'\\''")}'`;
  return command.map((word) => (/^[\p{L}\p{N}_@%+=:,./-]+$/u.test(word) ? word : quote(word))).join(" ");
}

export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : plural}`;
}

/** The first few of a list, and how many more there are. */
export function firstFew(items: readonly string[], most: number): string {
  const more = items.length > most ? ` and ${items.length - most} more` : "";
  return items.slice(0, most).join(", ") + more;
}

/** A stored time to the minute. It is never relative, so that a view does not depend on the clock. */
export function minute(at: string): string {
  return `${oneLine(at).slice(0, 16).replace("T", " ")}Z`;
}

/** A name that is safe to type unquoted: lower case, with a hyphen for each run of other characters. */
export function slug(text: string, others: RegExp = /[^\p{L}\p{M}\p{N}]+/gu): string {
  const hyphenated = text.normalize("NFKC").toLowerCase().replace(others, "-").replace(/^-+/, "");
  return [...hyphenated.slice(0, 128)].slice(0, 64).join("").replace(/-+$/, "");
}

/** What erased text reads as. */
export const ERASED = "[erased]";
