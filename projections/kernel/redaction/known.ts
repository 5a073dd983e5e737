// Picks the values that are secret wherever they appear, from variables.

import { secrecyOf } from "./names.js";
import { isPlaceholder, isReference, looksGenerated, looksRandom } from "./values.js";

const MIN_LENGTH = 8;
const URL_PASSWORD = /^[\w+:-]{1,40}:\/\/[^\s:/]{0,128}:(?!\d{1,5}\/)(\S{1,256})@/;

type Variables = Readonly<Record<string, string | undefined>>;

/** The values of variables with a secret's name, and the passwords in addresses. */
export function secretsIn(variables: Variables): string[] {
  return Object.entries(variables).flatMap(([name, value = ""]) => {
    if (value.length < MIN_LENGTH) return [];
    const password = value.includes("@") ? URL_PASSWORD.exec(value)?.[1] : undefined;
    if (password !== undefined) return isDistinctive(password) ? [password] : [];
    const secrecy = name === "PWD" ? null : secrecyOf(name);
    return secrecy !== null && isDistinctive(value) && (secrecy !== "possible" || looksRandom(value))
      ? [value]
      : [];
  });
}

/** In a file that is kept out of git, a random value is a secret under any name but an id's. */
export function secretsInDotenv(variables: Variables): string[] {
  const unnamed = Object.entries(variables).flatMap(([name, value = ""]) => {
    const isOpen = /PUBLI|(?:^|_)(?:ID|SHA|COMMIT|HASH|REF|VERSION|MODEL|NAME|HOST|BUCKET|ADDRESS)$/i.test(
      name,
    );
    return !isOpen && /^[\w+/=-]{24,}$/.test(value) && looksRandom(value) && !isReference(value)
      ? [value]
      : [];
  });
  return [...secretsIn(variables), ...unnamed];
}

// Replacing a password such as "postgres" everywhere would garble the text, and give the password away.
function isDistinctive(value: string): boolean {
  if (isPlaceholder(value) || (isReference(value) && !/[([]/.test(value))) return false;
  return value.length >= 16 || (value.length >= MIN_LENGTH && /\D/.test(value) && looksGenerated(value));
}
