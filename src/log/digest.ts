import { hash, randomBytes } from "node:crypto";

export function sha256Hex(content: string | Uint8Array): string {
  return hash("sha256", content, "hex");
}

/** A hash that comes from the log must pass this before it names a file. */
export function isBlobHash(text: string): boolean {
  return /^[0-9a-f]{64}$/.test(text);
}

/** The digest of an event's words: as long as their salt, so that it could stand in the salt's place. */
export function wordsDigest(words: Uint8Array): string {
  return hash("sha256", words, "base64url");
}

export const DIGEST_LENGTH = 43;
const SALT_LENGTH = DIGEST_LENGTH;
const SALTS_PER_DRAW = 256;
let pool = "";
let used = 0;

/** Random base64url text. It is drawn in bulk, since one draw costs as much as encoding an event. */
export function nextSalt(): string {
  if (used + SALT_LENGTH > pool.length) {
    pool = randomBytes((SALT_LENGTH * SALTS_PER_DRAW * 3) / 4).toString("base64url");
    used = 0;
  }
  used += SALT_LENGTH;
  return pool.slice(used - SALT_LENGTH, used);
}
