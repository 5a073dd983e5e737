// Turns text into search terms. Raise the version of every index that uses this when it changes.
import { stemmer } from "stemmer";
import { BASE_FORMS, STOP_WORDS } from "./english.js";

/** Scripts that put no spaces between words, or that glue particles to them. */
const UNSPACED =
  "\\p{scx=Han}\\p{scx=Hiragana}\\p{scx=Katakana}\\p{sc=Hangul}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}";
const ASCII_RUN = /[A-Za-z\d]+(?:[_./-]+[A-Za-z\d]+)*/g;
const PLAIN_LETTERS: Readonly<Record<string, string>> = {
  ß: "ss",
  æ: "ae",
  œ: "oe",
  ø: "o",
  ł: "l",
  đ: "d",
  ı: "i",
};
/** A Korean word of one syllable, followed by particles or the copula. It forms no pair of its own. */
const ONE_SYLLABLE =
  /^[가-힣](?:[이가은는을를의에도만과와로들]|으로|에서|에게|부터|까지|보다|처럼|마다|이?[나랑]|이?라고|이다|입니다){1,3}$/;
const MAX_TERM_LENGTH = 80;
const MAX_STEMS_KEPT = 50_000;

// Built on first use, since Unicode classes take a millisecond to compile.
let unicode: { readonly run: RegExp; readonly unspaced: RegExp } | undefined;
const stems = new Map<string, string>();

/** Stems of words, parts and wholes of identifiers and paths, and pairs of characters in unspaced scripts. */
export function termsOf(text: string): string[] {
  const terms: string[] = [];
  if (!/[^\0-\x7f]/.test(text)) {
    for (const run of withoutContractions(text).match(ASCII_RUN) ?? []) addRun(run, terms);
    return terms;
  }
  const letter = `(?:(?![${UNSPACED}])[\\p{L}\\p{N}\\p{M}])+`;
  unicode ??= {
    run: new RegExp(`(?:(?=[${UNSPACED}])[\\p{L}\\p{M}])+|${letter}(?:[_./-]+${letter})*`, "gu"),
    unspaced: new RegExp(`^[${UNSPACED}]`, "u"),
  };
  for (const run of withoutContractions(withoutAccents(text)).match(unicode.run) ?? []) {
    if (unicode.unspaced.test(run)) addCharacters([...run], terms);
    else addRun(run, terms);
  }
  return terms;
}

/** The same for texts that differ only in case, accents, spacing and the punctuation of prose. */
export function signatureOf(text: string): string {
  return withoutAccents(text)
    .toLowerCase()
    .replace(/["'`“”‘’]|[.,;:!?。，](?=\s|$)/g, "")
    .replace(/\s+/g, " ")
    .trim();
}

export function withoutAccents(text: string): string {
  return text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .normalize("NFC")
    .replace(/[ßẞæÆœŒøØłŁđĐı]/g, (letter) => PLAIN_LETTERS[letter.toLowerCase()] as string);
}

function withoutContractions(text: string): string {
  return text.replace(/\b(?:won|can)['’]t\b|\B(?:n['’]t)\b|\b['’](?:s|re|ve|ll|d|m)\b/gi, "");
}

function addRun(run: string, terms: string[]): void {
  if (/^[A-Z]?[a-z]+$/.test(run)) addWord(run.toLowerCase(), terms);
  else addCompound(run, terms);
}

function addCompound(run: string, terms: string[]): void {
  const names = run.split(/[./]+/);
  for (const name of names) {
    const parts = name.split(
      /[_-]+|(?<=[a-z\d])(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/,
    );
    for (const part of parts) addWord(part.toLowerCase(), terms);
    // So that `retryCount`, `retry_count` and `RETRY-COUNT` match each other.
    if (parts.length > 1) addWord(parts.join("").toLowerCase(), terms);
  }
  if (names.length === 1) return;
  // A path is also indexed by its last segment, and by its last two.
  const steps = run.toLowerCase().split("/");
  for (const end of new Set([steps.slice(-1).join("/"), steps.slice(-2).join("/")])) {
    if (/[./]/.test(end)) terms.push(end.slice(-MAX_TERM_LENGTH));
  }
}

function addWord(word: string, terms: string[]): void {
  if (STOP_WORDS.has(word)) return;
  let stem = stems.get(word);
  if (stem === undefined) {
    const short = word.slice(0, MAX_TERM_LENGTH);
    stem = /^[a-z]+$/.test(short) ? stemmer(BASE_FORMS.get(short) ?? short) : short;
    if (stems.size === MAX_STEMS_KEPT) stems.clear();
    stems.set(word, stem);
  }
  terms.push(stem);
}

function addCharacters(characters: readonly string[], terms: string[]): void {
  if (ONE_SYLLABLE.test(characters.join(""))) terms.push(characters[0] as string);
  for (const [index, character] of characters.entries()) {
    // An ideograph can be a word by itself. A letter of a syllabary cannot.
    if (characters.length === 1 || /[\u3400-\u9fff]/.test(character)) terms.push(character);
    if (index > 0) terms.push(characters[index - 1] + character);
  }
}

/** Whether most of the shorter text's words, and at least two, are in the other. */
export function isAlike(one: string | null, other: string): boolean {
  if (one === null) return false;
  const [first, second] = [new Set(termsOf(one)), new Set(termsOf(other))];
  const shared = [...first].filter((term) => second.has(term)).length;
  return shared >= 2 && shared >= Math.min(first.size, second.size) / 2;
}
