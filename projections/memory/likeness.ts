// Whether two texts say the same. In doubt they do not, since one word can reverse the meaning.
import { signatureOf, termsOf } from "../shared/terms.js";

const QUALIFIERS =
  /\b(?:not?|never|cannot|without|before|after|only|unless|except|avoid|stop)\b|n['’]t\b|[不没勿无未别]/gi;
const MIN_SHARE = 0.75;

export interface Gist {
  readonly terms: readonly string[];
  readonly qualifiers: string;
}

export function gistOf(text: string): Gist {
  const qualifiers = (text.match(QUALIFIERS) ?? []).map((word) =>
    word.toLowerCase().replace(/^(?:n.t|cannot)$/, "not"),
  );
  return { terms: termsOf(text), qualifiers: qualifiers.join(" ") };
}

/** Whether `whole` says all that `part` says, in the same order, and little more. */
export function covers(whole: Gist, part: Gist): boolean {
  if (whole.qualifiers !== part.qualifiers || part.terms.length === 0) return false;
  let met = 0;
  for (const term of whole.terms) if (term === part.terms[met]) met++;
  return met === part.terms.length && met >= whole.terms.length * MIN_SHARE;
}

/** Whether `text` adds nothing to `known`: it says the same, is part of it, or adds a short prefix. */
export function echoes(text: string, known: string): boolean {
  const [gist, source] = [gistOf(text), gistOf(known)];
  if (covers(source, gist)) return true;
  const [said, written] = [` ${signatureOf(text)} `, ` ${signatureOf(known)} `];
  if (gist.terms.length >= 4 && written.includes(said))
    return gist.qualifiers !== "" || !followsQualifier(written, said);
  const [prefix = "", rest] = said.split(written);
  return (
    rest === "" &&
    gist.qualifiers === source.qualifiers &&
    termsOf(prefix).length <= Math.min(3, source.terms.length / 2)
  );
}

function followsQualifier(written: string, said: string): boolean {
  return gistOf(written.slice(0, written.indexOf(said)).slice(-12)).qualifiers !== "";
}

/** Whether the text carries one of the citations that Cairn puts on all that it recalls. */
export function isRecalled(text: string): boolean {
  return /\bcairn:[0-7][0-9A-Z]{25}\b/.test(text);
}
