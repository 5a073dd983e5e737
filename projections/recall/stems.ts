// Stems in languages other than English. A few words do not show their language, so a word gets the stem of
// every language that is written in its script. Only recall imports this, since the stemmers are large.
import { stemmer as arabic } from "@orama/stemmers/arabic";
import { stemmer as danish } from "@orama/stemmers/danish";
import { stemmer as dutch } from "@orama/stemmers/dutch";
import { stemmer as finnish } from "@orama/stemmers/finnish";
import { stemmer as french } from "@orama/stemmers/french";
import { stemmer as german } from "@orama/stemmers/german";
import { stemmer as greek } from "@orama/stemmers/greek";
import { stemmer as hungarian } from "@orama/stemmers/hungarian";
import { stemmer as hindi } from "@orama/stemmers/indian";
import { stemmer as indonesian } from "@orama/stemmers/indonesian";
import { stemmer as italian } from "@orama/stemmers/italian";
import { stemmer as norwegian } from "@orama/stemmers/norwegian";
import { stemmer as portuguese } from "@orama/stemmers/portuguese";
import { stemmer as romanian } from "@orama/stemmers/romanian";
import { stemmer as russian } from "@orama/stemmers/russian";
import { stemmer as spanish } from "@orama/stemmers/spanish";
import { stemmer as swedish } from "@orama/stemmers/swedish";
import { stemmer as turkish } from "@orama/stemmers/turkish";
import { stemmer as ukrainian } from "@orama/stemmers/ukrainian";
import { distinct } from "../kernel/lists.js";
import { withoutAccents } from "../shared/terms.js";

interface Script {
  readonly letter: RegExp;
  readonly stemmers: readonly ((word: string) => string)[];
  /** A shorter stem would join words that have nothing in common. */
  readonly minLength: number;
  /** Conjunctions, prepositions and articles that are written as part of the next word. Each is optional. */
  readonly prefixes?: readonly RegExp[];
}

const SCRIPTS: readonly Script[] = [
  {
    letter: /^[a-z\u00df-\u024f]/,
    stemmers: [
      danish,
      dutch,
      finnish,
      french,
      german,
      hungarian,
      indonesian,
      italian,
      norwegian,
      portuguese,
      romanian,
      spanish,
      swedish,
      turkish,
    ],
    minLength: 3,
  },
  { letter: /^[\u0400-\u04ff]/, stemmers: [russian, ukrainian], minLength: 3 },
  { letter: /^[\u0370-\u03ff]/, stemmers: [greek], minLength: 3 },
  { letter: /^[\u0900-\u097f]/, stemmers: [hindi], minLength: 2 },
  { letter: /^[\u0600-\u06ff]/, stemmers: [arabic], minLength: 3, prefixes: [/^[وف]/, /^[بكل]/, /^ا?ل/] },
  { letter: /^[\u0590-\u05ff]/, stemmers: [], minLength: 3, prefixes: [/^ו/, /^ש/, /^[בכלמ]/, /^ה/] },
];

/** Common in English, and not common in any language above. */
const ENGLISH = /\b(?:the|and|with|that|this|from|you|your|have|were|what|when|which|why|how|does|not|it)\b/i;
const WORD = /[\p{L}\p{M}]+/gu;
/** The optional vowel signs of Hebrew and Arabic, and the stroke that stretches an Arabic word. */
const VOWEL_SIGNS = /[\u0591-\u05c7\u0640\u064b-\u0652]/g;
const MAX_WORD_LENGTH = 40;

/** The distinct words of a text that may be in another language, in lower case. */
export function foreignWordsIn(text: string): string[] {
  const isEnglish = ENGLISH.test(text);
  if (isEnglish && isAscii(text)) return [];
  const words = text.normalize("NFKC").replaceAll("İ", "i").toLowerCase().match(WORD) ?? [];
  return distinct(words).filter((word) => word.length <= MAX_WORD_LENGTH && !(isEnglish && isAscii(word)));
}

/** Two words that share one of these are likely forms of the same word. */
export function stemsOf(word: string): string[] {
  const script = SCRIPTS.find(({ letter }) => letter.test(word));
  if (script === undefined) return [];
  const { stemmers, minLength, prefixes = [] } = script;
  let bases = [word.replace(VOWEL_SIGNS, "")];
  // The first letter may also belong to the word, so both readings are kept.
  for (const prefix of prefixes) bases = distinct(bases.flatMap((base) => [base, base.replace(prefix, "")]));
  const stems = distinct(bases.flatMap((base) => [base, ...stemmers.map((stem) => stem(base))]));
  return distinct(stems.map(withoutAccents)).filter((stem) => stem.length >= minLength);
}

/** A term for a word's first letters, so that `auth` finds `authentication` and a typo near the end still matches. */
export function openingOf(term: string): string | null {
  return /^[a-zα-ωа-џґ]{4,}$/.test(term) ? `${term.slice(0, 4)}*` : null;
}

function isAscii(text: string): boolean {
  return !/[^\0-\x7f]/.test(text);
}
