import { hash, randomBytes } from "node:crypto";

export function sha256Hex(content: string | Uint8Array): string {
  return hash("sha256", content, "hex");
}

/** A hash that comes from the log must pass this before it names a file. */
export function isBlobHash(text: string): boolean {
  return /^[0-9a-f]{64}$/.test(text);
}

/** The digest of an event's erasable fields. It is as long as their salt, so that it fits in the salt's place. */
export function wordsDigest({ buffer, byteOffset }: Uint8Array, start: number, end: number): string {
  return hash("sha256", new Uint8Array(buffer, byteOffset + start, end - start), "base64url");
}

export const DIGEST_LENGTH = 43;
const SALT_LENGTH = DIGEST_LENGTH;
const SALTS_PER_DRAW = 256;
let pool = Buffer.alloc(0);
let used = 0;

/** Writes random base64url text. It is drawn in bulk, since one draw costs as much as encoding an event. */
export function writeSalt(target: Buffer, start: number): void {
  if (used === pool.length) {
    pool = Buffer.from(randomBytes((SALT_LENGTH * SALTS_PER_DRAW * 3) / 4).toString("base64url"));
    used = 0;
  }
  used += pool.copy(target, start, used, used + SALT_LENGTH);
}
