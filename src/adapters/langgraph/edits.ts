// Stores a text as edits of another, so that only the changes take space.

/** New text, or a stretch of the base. */
export type JsonEdit = string | readonly [from: number, length: number];

/** A shorter stretch is not worth pointing to, and could match by chance. */
const ANCHOR_LENGTH = 48;
const PROBES = [0.5, 0.25, 0.75, 0.125, 0.875];
const MAX_DEPTH = 12;

export function lengthOfAll(parts: readonly JsonEdit[]): number {
  return parts.reduce((sum, part) => sum + lengthOf(part), 0);
}

/** For two texts that are split into parts. Equal parts at the start and the end are skipped. */
export function editsOfParts(base: readonly string[], parts: readonly string[]): JsonEdit[] {
  const shorter = Math.min(base.length, parts.length);
  let [head, tail] = [0, 0];
  while (head < shorter && base[head] === parts[head]) head++;
  while (head + tail < shorter && base.at(-1 - tail) === parts.at(-1 - tail)) tail++;
  const between = (all: readonly string[]): string => all.slice(head, all.length - tail).join("");
  const [before, was] = [lengthOfAll(base.slice(0, head)), between(base)];
  const after = lengthOfAll(base.slice(base.length - tail));
  const edits: JsonEdit[] = [
    [0, before],
    ...editsOf(was, between(parts), before, 0),
    [before + was.length, after],
  ];
  return edits.filter((edit) => lengthOf(edit) > 0);
}

/** Keeps the common prefix and suffix, splits the rest at a stretch that both texts have, and recurses. */
function editsOf(base: string, text: string, offset: number, depth: number): JsonEdit[] {
  const shorter = Math.min(base.length, text.length);
  const head = longest(shorter, (from, to) => base.slice(from, to) === text.slice(from, to));
  const tail = longest(shorter - head, (from, to) => fromEnd(base, from, to) === fromEnd(text, from, to));
  const [was, is] = [base.slice(head, base.length - tail), text.slice(head, text.length - tail)];
  const [inBase, inText] = (depth < MAX_DEPTH && anchor(was, is)) || [];
  const middle =
    inBase === undefined || inText === undefined
      ? [is]
      : [
          ...editsOf(was.slice(0, inBase), is.slice(0, inText), offset + head, depth + 1),
          ...editsOf(was.slice(inBase), is.slice(inText), offset + head + inBase, depth + 1),
        ];
  return [[offset, head], ...middle, [offset + base.length - tail, tail]];
}

function fromEnd(text: string, from: number, to: number): string {
  return text.slice(text.length - to, text.length - from);
}

/** A binary search, since V8 compares long strings far faster than a loop does. */
function longest(most: number, isSame: (from: number, to: number) => boolean): number {
  let length = 0;
  for (let limit = most; length < limit; ) {
    const next = (length + limit + 1) >> 1;
    if (isSame(length, next)) length = next;
    else limit = next - 1;
  }
  return length;
}

/** Finds a stretch that both texts have. One that is repeated in the base is skipped, since it could misalign them. */
function anchor(base: string, text: string): [inBase: number, inText: number] | null {
  for (const length of [ANCHOR_LENGTH, ANCHOR_LENGTH * 8]) {
    if (Math.min(base.length, text.length) < 2 * length) break;
    for (const probe of PROBES) {
      const start = Math.floor((base.length - length) * probe);
      const stretch = base.slice(start, start + length);
      const found = text.indexOf(stretch);
      if (found !== -1 && base.indexOf(stretch) === start && !base.includes(stretch, start + 1))
        return [start, found];
    }
  }
  return null;
}

function lengthOf(edit: JsonEdit): number {
  return typeof edit === "string" ? edit.length : edit[1];
}

interface Gap {
  /** Its offset in the result. `from` is its offset in the version being read. */
  readonly place: number;
  readonly from: number;
  readonly length: number;
}

/** The text of the first version, where each version is edits of the next. The ones between are never built. */
export function editsText(versions: readonly (readonly JsonEdit[])[]): string {
  const pieces: [place: number, text: string][] = [];
  let gaps: Gap[] = [{ place: 0, from: 0, length: Number.POSITIVE_INFINITY }];
  for (const edits of versions) {
    const open: Gap[] = [];
    let start = 0;
    let first = 0;
    // Edits never move a stretch, so the gaps stay in order and one pass serves them all.
    for (const edit of edits) {
      const end = start + lengthOf(edit);
      for (let gap = gaps[first]; gap !== undefined && gap.from < end; gap = gaps[++first]) {
        const [from, to] = [Math.max(gap.from, start), Math.min(gap.from + gap.length, end)];
        const place = gap.place + from - gap.from;
        if (typeof edit === "string") pieces.push([place, edit.slice(from - start, to - start)]);
        else open.push({ place, from: edit[0] + from - start, length: to - from });
        if (gap.from + gap.length > end) break;
      }
      start = end;
    }
    gaps = open;
  }
  return pieces
    .sort(([one], [other]) => one - other)
    .map(([, text]) => text)
    .join("");
}
