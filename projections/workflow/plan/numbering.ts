// How a title is numbered, in any language: "2. …", "Этап 2", "第二阶段", "2단계", "M2".

export interface Numbering {
  /** The word beside the number, in lower case. It is empty for a bare number. */
  readonly word: string;
  readonly number: string;
  readonly rest: string;
}

const DIGITS = String.raw`\d{1,3}(?:\.\d{1,3}){0,3}`;
const HAN_DIGITS = "零一二三四五六七八九";
const HAN = `[${HAN_DIGITS}十]{1,3}`;
const ENDING = String.raw`(?=[\s:.,)、(【—–-]|$)`;
const ORDINAL = "one|two|three|four|five|six|seven|eight|nine|ten";

const SHAPES: readonly string[] = [
  String.raw`[第제]\s?(?<number>${DIGITS}|${HAN})(?:[-~–]\d{1,3})?\s?(?<word>\p{L})`,
  String.raw`(?<number>${DIGITS})(?<word>\p{Script=Hangul}{1,3})${ENDING}`,
  String.raw`(?<number>${DIGITS})(?:-\p{L}{1,2}|[ºª]) (?<word>\p{L}{2,15})${ENDING}`,
  String.raw`(?<number>${DIGITS}(?=[.):、]\D|[.):、]$)|\d{1,3}(?:\.\d{1,3}){1,3}(?= )|${HAN}(?=[、.])|[IVX]{1,4}(?=\. ))`,
  String.raw`(?<word>\p{L}{1,15}?)[ -]?[#№]?(?<number>${DIGITS}[a-zA-Z]?|${HAN})${ENDING}`,
  String.raw`(?<word>\p{L}{2,15}) (?<number>[IVX]{2,4}|\p{Lu}\d?|${ORDINAL})(?=\s?[:.)(—–-]|$)`,
];
/** Made at first use, since classes of Unicode letters would slow every start. */
let patterns: readonly RegExp[] | undefined;

export function numberingOf(plain: string): Numbering | null {
  const first = leadingNumbering(plain);
  // In "4.1 Fase 1: …" the first number only counts sections.
  const second = first?.word === "" ? leadingNumbering(first.rest.replace(/^[.):、]? ?/, "")) : null;
  return second?.word && isTitled(second) ? second : first;
}

/** Whether a colon follows the label. */
export function isTitled({ rest }: Numbering): boolean {
  return /^\p{L}{0,3}\s?:/u.test(rest);
}

function leadingNumbering(plain: string): Numbering | null {
  // This turns full-width digits and punctuation into the usual ones.
  const text = plain
    .slice(0, 200)
    .normalize("NFKC")
    .replace(/[\]】]/, " ");
  patterns ??= SHAPES.map((shape) => new RegExp(String.raw`^[\[【]?${shape}`, "u"));
  for (const shape of patterns) {
    const match = shape.exec(text);
    if (match === null) continue;
    const { word = "", number = "" } = match.groups ?? {};
    return { word: word.toLowerCase(), number: inDigits(number), rest: text.slice(match[0].length) };
  }
  return null;
}

function inDigits(number: string): string {
  if (!/^\p{Script=Han}/u.test(number)) return number;
  const [first = "", units] = number.split("十");
  const digit = (character: string): number => HAN_DIGITS.indexOf(character);
  return String(units === undefined ? digit(first) : 10 * (digit(first) || 1) + digit(units));
}
