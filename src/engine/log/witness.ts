// A witness:  <number> <seal> <end> <last id> <checksum>, fixed in width so that it can be overwritten in place.
import { sha256Hex } from "./digest.js";
import type { Head } from "./seal.js";

const WITNESS = /^((\d{15}) ([0-9a-f]{64}) (\d{15}) (\w{26})) ([0-9a-f]{16})\n$/;

function checksum(fields: string): string {
  return sha256Hex(`cairn witness 1\n${fields}`).slice(0, 16);
}

export function formatWitness({ number, seal, end, lastId }: Head): string {
  const fields = `${String(number).padStart(15, "0")} ${seal} ${String(end).padStart(15, "0")} ${lastId}`;
  return `${fields} ${checksum(fields)}\n`;
}

/** Null if the text is torn or is no witness. */
export function parseWitness(text: string): Head | null {
  const [, fields = "", number, seal = "", end, lastId = "", sum] = WITNESS.exec(text) ?? [];
  return sum === checksum(fields) ? { number: Number(number), seal, end: Number(end), lastId } : null;
}
