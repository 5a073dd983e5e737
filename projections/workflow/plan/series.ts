// A series is a run of titles that repeat one word with changing numbers. Its word need not be known.
import { append, distinct } from "../../kernel/lists.js";
import { clip, firstFew, oneLine } from "../../kernel/text.js";
import { isBox, type MarkdownBlock, outermost } from "./blocks.js";
import { type Numbering, numberingOf } from "./numbering.js";
import { PHASE_WORD } from "./plan.js";
import { labelOf, namesContext, unmarked } from "./wording.js";

interface Member extends Numbering {
  readonly block: MarkdownBlock;
  readonly parent: MarkdownBlock;
  /** The words of the numbered headings around it. */
  readonly within: readonly string[];
}

interface Series {
  readonly phases: readonly MarkdownBlock[];
  readonly doubt: string | undefined;
  /** Whether it is plainly the phases of this section. */
  readonly isSure: (section: MarkdownBlock) => boolean;
  readonly hasLabelOf: (block: MarkdownBlock) => boolean;
}

const KNOWN_WORD = new RegExp(`^${PHASE_WORD}$`);
/** P0 is a priority and v2 a version. */
const NOT_A_COUNT = /^[pv]$/;

export function bestSeries(section: MarkdownBlock, isCandidate: (block: MarkdownBlock) => boolean): Series {
  const byWord = new Map<string, Member[]>();
  for (const member of membersIn(section, isCandidate, [], false)) append(byWord, member.word, member);
  const all = [...byWord.values()].map(withoutRepeats).filter(isSeries);
  const counting = new Set(all.filter(isCounted).map(wordOf));
  const outer = all.filter(
    (members) => !members.every(({ within }) => within.some((word) => counting.has(word))),
  );
  const ranked = outer
    .map((members) => ({ members, rank: rankOf(members) }))
    .sort((one, other) => other.rank - one.rank);
  const [best = [], ...rivals] = ranked.map(({ members }) => members);
  const phases = best.map(({ block }) => block);
  const numbers = new Set(best.map(({ number }) => number));
  const others = firstFew(rivals.map(nameOf), 3);
  return {
    phases,
    doubt:
      rivals.length > 0
        ? `The phases begin at ${nameOf(best)}. Other numbered runs were left: ${others}.`
        : isCounted(best)
          ? undefined
          : `The lettered sections from ${nameOf(best)} were read as phases, though they may be choices.`,
    hasLabelOf: ({ text }) => {
      const numbering = numberingOf(unmarked(text));
      return numbering?.word === wordOf(best) && numbers.has(numbering.number);
    },
    isSure: ({ children }) =>
      KNOWN_WORD.test(wordOf(best)) &&
      children.some((child) => child === phases[0] || child === phases.at(-1)),
  };
}

function membersIn(
  section: MarkdownBlock,
  isCandidate: (block: MarkdownBlock) => boolean,
  within: readonly string[],
  isBackground: boolean,
): Member[] {
  return section.children.flatMap((block) => {
    const plain = unmarked(block.text);
    const label = labelOf(plain);
    const numbering = label?.isNamed
      ? { ...label, word: /^[a-z]+/i.exec(plain)?.[0].toLowerCase() ?? "" }
      : numberingOf(plain);
    const isContext = isBackground || (block.kind === "heading" && namesContext(plain));
    const word = numbering?.word ?? "";
    // In a list, capitals such as FR-1 are the ids of requirements. M1 is a milestone.
    const isCode = block.kind === "item" && /^(?!M\d)[A-Z]+-?\d/.test(plain);
    const counts = word !== "" && !NOT_A_COUNT.test(word) && !isCode && (!isContext || KNOWN_WORD.test(word));
    const isMember = counts && isCandidate(block) && !within.includes(word);
    const inner =
      block.kind === "heading"
        ? membersIn(block, isCandidate, isMember ? [...within, word] : within, isContext)
        : [];
    return isMember && numbering !== null
      ? [{ ...numbering, block, parent: section, within }, ...inner]
      : inner;
  });
}

/** A plan often names its phases again, in a summary or a timetable. Real headings win, and then the fullest. */
function withoutRepeats(members: readonly Member[]): Member[] {
  if (members[0]?.block.kind === "item") return longestList(members);
  const real = members.filter(({ block }) => block.level <= 6);
  const chosen = real.length > 0 ? real : members;
  const top = Math.min(...chosen.map(({ block }) => block.level));
  const topNumbers = new Set(chosen.filter(({ block }) => block.level === top).map(({ number }) => number));
  const size = ({ block }: Member): number => block.end - block.start;
  const outer = chosen.filter(
    ({ block, number }) => block.level === top || topNumbers.size < 2 || !topNumbers.has(number),
  );
  const fullest = new Map<string, Member>();
  for (const member of outer) {
    const key = member.number + member.rest;
    if (size(member) >= size(fullest.get(key) ?? member)) fullest.set(key, member);
  }
  // Two groups of steps may share a title or two without one repeating the other.
  const isRepeated = 2 * fullest.size <= outer.length && outer.every(({ rest }) => rest !== "");
  return isRepeated ? [...fullest.values()].sort((one, other) => one.block.start - other.block.start) : outer;
}

function longestList(members: readonly Member[]): Member[] {
  const lists = new Map<MarkdownBlock, Member[]>();
  for (const member of members) append(lists, member.parent, member);
  return [...lists.values()].reduce((longest, list) => (list.length > longest.length ? list : longest));
}

function wordOf(members: readonly Member[]): string {
  return members[0]?.word ?? "";
}

function nameOf(members: readonly Member[]): string {
  return `"${oneLine(clip(unmarked(members[0]?.block.text ?? ""), 40))}"`;
}

/** "HTTP 404" and "HTTP 500" are no series, since they do not count in small steps. */
function isSeries(members: readonly Member[]): boolean {
  if (KNOWN_WORD.test(wordOf(members))) return true;
  const numbers = distinct(members.map(({ number }) => number));
  const [first = 0, second = 0] = numbers.map((number) => Number.parseFloat(number) || 0);
  // A plan may count down, but only within one section.
  if (second < first && members[0]?.parent !== members[1]?.parent) return false;
  return numbers.length > 1 && (Math.abs(second - first) <= 1 || (numbers.length > 2 && first <= 1));
}

/** Letters more often mark parts or choices than an order. */
function isCounted(members: readonly Member[]): boolean {
  return KNOWN_WORD.test(wordOf(members)) || members.every(({ number }) => /^\d/.test(number));
}

function rankOf(members: readonly Member[]): number {
  const withBoxes = members.filter(({ block }) => isBox(block) || outermost(block, isBox).length > 0);
  const signs = [
    members.length > 1,
    KNOWN_WORD.test(wordOf(members)),
    members.every(({ block }) => block.level <= 6),
    2 * withBoxes.length > members.length,
    isCounted(members),
  ];
  // Each sign outweighs all those after it, and the length only breaks a tie.
  return signs.reduce((rank, sign) => 2 * rank + Number(sign), 0) - 1 / members.length;
}
