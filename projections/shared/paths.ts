// Paths and patterns, always from the top of the tree and with forward slashes. All matching is done here.
import ignore, { type Ignore } from "ignore";

const SECRET_FILE =
  /(?:^|\/)(?:\.env(?:\.[^/]*)?|\.npmrc|\.netrc|\.git|\.ssh|id_(?:rsa|dsa|ecdsa|ed25519)|[^/]*\.(?:env|pem|key|p12|pfx))(?:\/|$)/i;

/** One spelling for `./docs/`, `docs\` and `docs`. */
export function plainPath(path: string): string {
  const steps = path.trim().split(/[\\/]/);
  return steps.filter((step, index) => step !== "." && (step !== "" || index === 0)).join("/") || ".";
}

/** Reads `lib\a.ts` as `lib/a.ts`. A backslash stays where it escapes a wildcard, a space or another backslash. */
export function withoutBackslashes(text: string): string {
  return text.replace(/(?<=[\p{L}\p{M}\p{N}_.:~*)\]-])\\(?=[\p{L}\p{N}_.@]|$)/gu, "/");
}

export function isInTree(path: string): boolean {
  return !/^(?:[\\/~]|[a-z]:)/i.test(path) && !path.split(/[\\/]/).includes("..");
}

export function isSecretFile(path: string): boolean {
  return SECRET_FILE.test(path);
}

/** Whether a file holds prose. */
export function isDocument(path: string): boolean {
  return /\.(?:mdx?|markdown|txt|rst|adoc)$/i.test(path);
}

/** The part of a pattern before its first wildcard. */
export function stemOf(pattern: string): string {
  return plainPath(pattern).replace(/(?:^|\/)[^/]*[*?].*/s, "") || ".";
}

export type PathTest = (path: string) => boolean;

/** Whether a path is this file, or lies in this folder. */
export function isUnder(path: string, folder: string): boolean {
  return folder === "." || `${path.normalize()}/`.startsWith(`${folder.normalize()}/`);
}

/** Whether a path is one of these files, lies in one of these folders, or fits one of these patterns. */
export function within(patterns: readonly string[]): PathTest {
  const anchored = patterns
    .map(plainPath)
    .map((pattern) => (pattern === "." ? "*" : `/${literalBrackets(pattern)}`));
  const fits = matcher(anchored, false);
  return (path) => isInTree(path) && fits(path);
}

/**
 * Patterns as in `.gitignore`, in either case. Brackets name routes in many projects, so they always match
 * themselves. They are a set of characters too, as in `*.[ch]`, unless they are a whole folder's name.
 */
export function likeGitignore(patterns: readonly string[]): PathTest {
  const spellings = patterns.flatMap((pattern) => [
    pattern.replace(/(?<=^!?|\/)\[+[^\]/-]+\]+(?=\/)/g, literalBrackets),
    literalBrackets(pattern),
  ]);
  return matcher(
    spellings.map((pattern) => pattern.replace(/^#/, "\\#")),
    true,
  );
}

function literalBrackets(pattern: string): string {
  return pattern.replace(/(?<!\\)\[/g, "\\[");
}

/** macOS takes `é` as one character and as two for the same name, and its programs write either. */
function matcher(rules: readonly string[], ignorecase: boolean): PathTest {
  let compiled: Ignore | undefined;
  return (path) => {
    if (rules.length === 0 || path === "" || path === ".") return false;
    compiled ??= ignore({ ignorecase, allowRelativePaths: true }).add(rules.map((rule) => rule.normalize()));
    return compiled.ignores(path.normalize());
  };
}

/** Whether a folder could contain a match of the pattern, so that `*.md` need not search the whole tree. */
export function leadsTo(pattern: string): (folder: string) => boolean {
  const steps = plainPath(pattern).split("/");
  const fixed = steps.findIndex((step) => step.includes("**"));
  const openings = steps
    .slice(0, fixed === -1 ? steps.length : fixed)
    .map((_, depth) => within([steps.slice(0, depth + 1).join("/")]));
  return (folder) => openings[folder.split("/").length - 1]?.(folder) ?? true;
}

/** Whether two scopes, each given by its stems, could hold the same file. */
export function overlap(one: readonly string[], other: readonly string[]): boolean {
  return one.some((stem) => other.some((second) => isUnder(stem, second) || isUnder(second, stem)));
}

export interface FileChange {
  readonly path: string;
  readonly change: "added" | "modified" | "deleted";
}

/** The folders that hold a file, nearest first, up to ".". */
export function foldersAbove(path: string): string[] {
  const folders: string[] = [];
  for (let end = path.lastIndexOf("/"); end > 0; end = path.lastIndexOf("/", end - 1))
    folders.push(path.slice(0, end));
  return [...folders, "."];
}

/** The pattern that covers this path, and no other of the same name. */
export function patternFor(path: string): string {
  return path === "." ? "*" : `/${path.replace(/^\//, "").replace(/[\\*?[]/g, "\\$&")}`;
}

/** `*` matches any run of characters. */
export function fitsWildcard(pattern: string, word: string): boolean {
  const [first = "", ...pieces] = pattern.split("*");
  const last = pieces.pop();
  if (last === undefined) return word === first;
  let at = word.startsWith(first) ? first.length : -1;
  for (const piece of pieces) {
    const place = at === -1 ? -1 : word.indexOf(piece, at);
    at = place === -1 ? -1 : place + piece.length;
  }
  return at !== -1 && word.slice(at).endsWith(last);
}
