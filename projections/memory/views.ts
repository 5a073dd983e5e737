// Memories as plain text. The caller escapes each line for where it is shown.

import { reviewWithReason } from "../decisions/review.js";
import { firstFew, minute, oneLine } from "../kernel/text.js";
import { citation, quoted, sheet } from "../shared/rendering.js";
import { type Doubt, isWithheld, type JudgedMemory, WITHHELD } from "./trust.js";

/** The memory, without its text and files if they are withheld. */
export function shown(found: JudgedMemory): JudgedMemory {
  return isWithheld(found) ? { ...found, text: WITHHELD, files: [], digests: [], staleFiles: [] } : found;
}

export function describeDoubt({ source, fate }: Doubt): string {
  return `its source ${source} was ${fate}`;
}

/** Why the memory may no longer be true. */
export function caveatsOf({ staleFiles, doubts }: Pick<JudgedMemory, "staleFiles" | "doubts">): string[] {
  return [
    ...(staleFiles.length === 0 ? [] : [`${firstFew(staleFiles, 3)} changed`]),
    ...doubts.map(describeDoubt),
  ];
}

/** The status and origin come first, so that shortening the line cannot cut them off. */
export function describeMemory(found: JudgedMemory): string {
  const { id, kind, status, scope, audience, sources, actor, text, files } = found;
  const caveats = caveatsOf(found);
  const labels = [
    `${status} ${kind}`,
    ...(caveats.length === 0 ? [] : [`stale: ${firstFew(caveats, 2)}`]),
    ...(scope === "project" ? [] : [`for ${scope} ${audience}`]),
    citation(id),
    `from ${sources.length === 0 ? actor : firstFew(sources, 1)}`,
  ];
  return `(${labels.join(", ")}) ${quoted(text)}${files.length === 0 ? "" : ` in ${firstFew(files, 3)}`}`;
}

export function memoryLines(some: readonly JudgedMemory[], prefix = "- "): string[] {
  return some.map((found) => prefix + oneLine(describeMemory(found)));
}

export function memoryText(found: JudgedMemory): string {
  const { id, kind, status, scope, audience, review, actor, at, origin } = found;
  return sheet(`Memory ${id} (${status} ${kind}): ${found.text}`, {
    Stale: caveatsOf(found),
    For: scope === "project" ? null : `${scope} ${audience}`,
    File: found.files,
    Source: found.sources,
    Proposed: `by ${actor}${origin === "stated" ? "" : ` (${origin})`}, ${minute(at)}`,
    Reviewed: reviewWithReason(review),
    Supersedes: found.supersedes,
    "Superseded by": found.supersededBy,
  });
}
