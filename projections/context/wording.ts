// Keeps the words that could pursue an anti-goal. A comment does nothing, and a denial agrees with the anti-goal.

import { isDocument } from "../shared/paths.js";

const STRING = String.raw`"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|'[^'\\\n]*(?:\\.[^'\\\n]*)*'?|${"`[^`\\n]*`?"}`;
const SLASHES = String.raw`(?<!:)//.*|/\*[^]*?(?:\*/|$)`;
const COMMENTS: readonly (readonly [files: RegExp, comment: string])[] = [
  [/\.pyi?$/i, `#.*|"""[^]*?(?:"""|$)|'''[^]*?(?:'''|$)`],
  [
    /(?:\.(?:rb|sh|bash|zsh|ya?ml|toml|pl|r|exs?|tf|ps1|conf|ini)|Dockerfile|Makefile)$/i,
    String.raw`(?<!\S)#.*`,
  ],
  [/\.(?:sql|lua|hs)$/i, `--.*|${SLASHES}`],
  [/\.(?:html?|xml|vue|svelte|astro)$/i, `<!--[^]*?(?:-->|$)|${SLASHES}`],
];
const DENIAL =
  /\b(?:no|not|never|none|nor|cannot|without|instead of|rather than|avoid\w*|(?:remov|disabl|refus)(?:e[sd]?|ing|al)|(?:prevent|disallow|reject|drop|stop|ban|forbid)(?:s|p?ed|p?ing|ned|den)?|unsupported|(?:anti|non)-?goals?|out of scope)\b|n['’]t\b/gi;
const CLAUSE_END =
  /[.,;!?](?=\s|$)|\b(?=(?:so|but|because|when|if|unless|without|instead of|rather than)\b)/i;
const SWITCHED_OFF = /^["']?[\w.$-]+["']? ?[:=] ?(?:false|off)\b[,;]?$/i;

/** The text with its comments blanked, line for line. */
export function withoutComments(path: string, text: string): string {
  if (isDocument(path)) return text;
  const comment = COMMENTS.find(([files]) => files.test(path))?.[1] ?? SLASHES;
  return text.replace(new RegExp(`(${comment})|${STRING}`, "g"), (found, isComment) =>
    isComment ? found.replace(/[^\n]+/g, "") : found,
  );
}

/** A word that the anti-goal has itself, as in "Removing the cache", denies nothing. */
function denies(text: string, antiGoal: string): boolean {
  const own = antiGoal.toLowerCase();
  const isOwn = (word: string): boolean => word.length > 3 && own.includes(word.slice(0, 5).toLowerCase());
  return (text.match(DENIAL) ?? []).some((word) => !isOwn(word));
}

/** A line without the parts that deny. `path` is null for a task. In code, only a string or a setting can deny. */
export function affirmed(path: string | null, line: string, antiGoal: string): string {
  const kept = (part: string): string => (denies(part, antiGoal) ? "" : part);
  if (path === null || isDocument(path)) return line.split(CLAUSE_END).map(kept).join(" ");
  return SWITCHED_OFF.test(line) ? "" : line.replace(new RegExp(STRING, "g"), kept);
}
