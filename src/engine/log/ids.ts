import { encodeTime, incrementBase32 } from "ulid";
import { type Host, SYSTEM_HOST } from "../host.js";

const DIGITS = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";
export const ID_LENGTH = 26;
const RANDOM_DIGITS = 16;
/** 65 bits: enough that two clones which have seen the same highest id step to different ones. */
const STEP_DIGITS = 13;

/** Sorts before every id. */
export const NO_ID = "";

export function isId(text: string): boolean {
  return /^[0-7][0-9A-HJKMNP-TV-Z]{25}$/.test(text);
}

export function randomDigits(length: number, host: Host = SYSTEM_HOST): string {
  let digits = "";
  while (digits.length < length) digits += DIGITS.charAt(host.randomInt(DIGITS.length));
  return digits;
}

/** A commit's first id. It comes from the clock unless `highest` is ahead, so it sorts after every id already seen. */
export function firstIdAfter(highest: string, host: Host): string {
  const fresh = encodeTime(host.now()) + randomDigits(RANDOM_DIGITS, host);
  if (highest === NO_ID) return fresh;
  const stepped = incrementBase32(highest.slice(0, -STEP_DIGITS)) + randomDigits(STEP_DIGITS, host);
  return fresh > stepped ? fresh : stepped;
}

/** Only one id in 32 needs the library's carry, which is slow. */
export function nextId(id: string): string {
  const digit = DIGITS[DIGITS.indexOf(id.charAt(ID_LENGTH - 1)) + 1];
  return digit === undefined ? incrementBase32(id) : id.slice(0, -1) + digit;
}

/** The highest id that could have been recorded at a time. */
export function lastIdAt(timeMs: number): string {
  return timeMs < 0 ? NO_ID : encodeTime(timeMs) + "Z".repeat(RANDOM_DIGITS);
}
