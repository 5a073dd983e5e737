// Paths and patterns as a manifest or a write scope gives them: always from the top of the tree.
import ignore from "ignore";

const SECRET_FILE =
  /(?:^|\/)(?:\.env(?:\.[^/]*)?|\.npmrc|\.netrc|\.git|\.ssh|id_(?:rsa|dsa|ecdsa|ed25519)|[^/]*\.(?:env|pem|key|p12|pfx))(?:\/|$)/i;

/** One spelling for `./docs/`, `docs\` and `docs`. */
export function plainPath(path: string): string {
  const steps = path.trim().split(/[\\/]/);
  return steps.filter((step, index) => step !== "." && (step !== "" || index === 0)).join("/") || ".";
}

export function isInTree(path: string): boolean {
  return !/^(?:[\\/~]|[a-z]:)/i.test(path) && !path.split(/[\\/]/).includes("..");
}

export function isSecretFile(path: string): boolean {
  return SECRET_FILE.test(path);
}

/** The part of a pattern before its first wildcard. */
export function stemOf(pattern: string): string {
  return plainPath(pattern).replace(/(?:^|\/)[^/]*[*?].*/s, "") || ".";
}

/** Whether a path is one of these files, lies in one of these folders, or fits one of these patterns. */
export function within(patterns: readonly string[]): (path: string) => boolean {
  // Brackets name routes in many projects, so only `*` and `?` are wildcards.
  const anchored = patterns
    .map(plainPath)
    .map((pattern) => (pattern === "." ? "*" : `/${pattern.replaceAll("[", "\\[")}`));
  const rules = ignore({ ignorecase: false }).add(anchored);
  return (path) => isInTree(path) && ignore.isPathValid(path) && rules.ignores(path);
}

/** Whether a folder could hold something that fits the pattern, so that `*.md` need not search the whole tree. */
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
  const holds = (outer: string, inner: string): boolean =>
    outer === "." || `${inner}/`.startsWith(`${outer}/`);

  return one.some((stem) => other.some((second) => holds(stem, second) || holds(second, stem)));
}
