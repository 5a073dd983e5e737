// Compares changed files with stated intent by words and paths. This guides a reviewer and proves nothing.

import { firstFew } from "../kernel/text.js";
import { within } from "../shared/paths.js";
import { quoted } from "../shared/rendering.js";
import { termsOf } from "../shared/terms.js";
import type { Statement } from "./intent.js";
import { affirmed } from "./wording.js";

export interface ChangedFile {
  readonly path: string;
  /** The lines that are new, by number, without their comments. Null if the file could not be read. */
  readonly added: readonly { readonly line: number; readonly text: string }[] | null;
}

export interface Contact extends Pick<Statement, "kind" | "text" | "origin"> {
  /** Files, or a file and line, or "the task". */
  readonly where: readonly string[];
}

export interface Reality {
  readonly verdict: "clear" | "review" | "unknown";
  readonly files: readonly string[];
  /** Anti-goals and rejected alternatives that the change seems to pursue. */
  readonly conflicts: readonly Contact[];
  /** The goals and constraints that are relevant to the changed files. */
  readonly bearing: readonly Contact[];
  readonly unknown: readonly string[];
}

const MIN_SHARE_OF_TERMS = 2 / 3;

/** `doubts` are the unknowns that the files do not show, such as a check that has not run. */
export function realityOf(
  changed: readonly ChangedFile[],
  task: string,
  statements: readonly Statement[],
  doubts: readonly string[],
): Reality {
  const files = changed.map(({ path }) => path);
  const seeksWords = statements.some(({ kind }) => kind === "anti_goal" || kind === "rejected");
  const texts = [
    { path: null, text: task, where: "the task", terms: new Set(termsOf(task)) },
    ...(seeksWords ? changed : []).flatMap(({ path, added }) =>
      (added ?? []).map(({ line, text }) => ({
        path,
        text,
        where: `${path}:${line}`,
        terms: new Set(termsOf(text)),
      })),
    ),
  ];
  const conflicts: Contact[] = [];
  const bearing: Contact[] = [];
  for (const { kind, text, origin, files: scope, named } of statements) {
    const touched = files.filter(within(scope));
    if (kind === "goal" || kind === "constraint") {
      if (touched.length > 0 || (kind === "constraint" && scope.length === 0))
        bearing.push({ kind, text, origin, where: touched });
      continue;
    }
    const terms = [...new Set(termsOf(text))];
    const inScope = new Set(scope.length === 0 ? files : touched);
    const isEchoedBy = (said: ReadonlySet<string>): boolean =>
      terms.length > 0 && terms.filter((term) => said.has(term)).length >= terms.length * MIN_SHARE_OF_TERMS;
    const echoes = texts.filter(
      (said) =>
        (said.path === null || inScope.has(said.path)) &&
        isEchoedBy(said.terms) &&
        isEchoedBy(new Set(termsOf(affirmed(said.path, said.text, text)))),
    );
    const where = [...files.filter(within(named)), ...echoes.map((said) => said.where)];
    if (where.length > 0) conflicts.push({ kind, text, origin, where });
  }
  const explained = new Set(bearing.flatMap(({ where }) => where));
  const listed = (what: string, paths: readonly string[]): string[] =>
    paths.length === 0 ? [] : [`${what} ${firstFew(paths, 10)}`];
  const uncovered = files.filter((path) => !explained.has(path));
  const unreadable = changed.flatMap(({ path, added }) => (added === null ? path : []));
  const unknown = [
    ...(files.length === 0 ? ["No changed file was found, so nothing was checked"] : []),
    ...listed("No stated goal or constraint covers", uncovered),
    ...listed("There is no text to read in", unreadable),
    ...doubts,
  ];
  const verdict = conflicts.length > 0 ? "review" : unknown.length > 0 ? "unknown" : "clear";
  return { verdict, files, conflicts, bearing, unknown };
}

export function describeContact({ kind, text, origin, where }: Contact): string {
  const place = where.length === 0 ? "" : `, in ${firstFew(where, 4)}`;
  return `${kind.replace("_", "-")} ${quoted(text, 160)} (${origin})${place}`;
}
