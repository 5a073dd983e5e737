import { CairnError } from "../../../projections/kernel/errors.js";
import { isHead, isText } from "./corrections.js";
import { sha256Hex } from "./digest.js";
import { isCount } from "./json.js";
import { asBuffer } from "./line.js";
import type { Head } from "./seal.js";
import { isChainName } from "./source.js";

export const BUNDLE_OPENING = "cairn bundle 1\n";
const TRAILER = /^(\d{15}) ([0-9a-f]{64})\n$/;
const TRAILER_BYTES = 81;
const MAX_INDEX_BYTES = 16 * 1024 * 1024;

/** The parts follow one another with no gap, so their sizes give their places and no byte is unaccounted for. */
export interface BundleIndex {
  readonly chains: readonly { readonly chain: string; readonly head: Head }[];
  readonly blobs: readonly { readonly hash: string; readonly size: number }[];
  readonly checkpoint: string | null;
}

export function bundleEnding(index: BundleIndex): string {
  const line = `\n${JSON.stringify(index)}\n`;
  return `${line}${String(indexOffset(index)).padStart(15, "0")} ${sha256Hex(line)}\n`;
}

function indexOffset({ chains, blobs }: BundleIndex): number {
  const sizes = [...chains.map(({ head }) => head.end), ...blobs.map(({ size }) => size)];
  return sizes.reduce((sum, size) => sum + size, BUNDLE_OPENING.length);
}

export function readBundleIndex(
  name: string,
  size: number,
  read: (offset: number, length: number) => Uint8Array,
): BundleIndex {
  const text = (offset: number, length: number): string =>
    asBuffer(read(Math.max(offset, 0), length)).toString();
  requireOpening(name, text(0, 64));
  const hint = "Get the file again from whoever exported it.";
  const damaged = (problem: string): CairnError =>
    new CairnError("LEDGER_DAMAGED", `The bundle ${name} is damaged: ${problem}.`, hint);

  const [, digits, checksum] = TRAILER.exec(text(size - TRAILER_BYTES, TRAILER_BYTES)) ?? [];
  const length = size - TRAILER_BYTES - Number(digits);
  if (!(length > 0 && length <= MAX_INDEX_BYTES)) throw damaged("its end was cut off or changed");
  const line = read(Number(digits), length);
  if (sha256Hex(line) !== checksum) throw damaged("bytes were added or removed, or its index was changed");
  const index = parseIndex(asBuffer(line).toString());
  if (index === null) throw damaged("its index does not have the form of one");
  const isDistinct = new Set(index.chains.map(({ chain }) => chain)).size === index.chains.length;
  if (indexOffset(index) !== Number(digits) || !isDistinct)
    throw damaged("its index does not match its content");
  return index;
}

function requireOpening(name: string, opening: string): void {
  if (opening.startsWith(BUNDLE_OPENING)) return;
  if (/^cairn bundle \d+\n/.test(opening))
    throw new CairnError(
      "UNSUPPORTED_FORMAT",
      `A newer Cairn wrote the bundle ${name}.`,
      "Upgrade cairnlog.",
    );
  if (opening.includes(BUNDLE_OPENING.trim())) {
    throw new CairnError(
      "LEDGER_DAMAGED",
      `The bundle ${name} was saved as text, which changed its line endings or put something before it.`,
      "Copy it byte for byte. In git, mark it `binary` in .gitattributes.",
    );
  }
  throw new CairnError(
    "LEDGER_UNREACHABLE",
    `${name} is neither a ledger's folder nor a bundle.`,
    "Give a folder, or a file that `cairn audit export` wrote.",
  );
}

function parseIndex(text: string): BundleIndex | null {
  try {
    const { chains, blobs, checkpoint, ...rest }: BundleIndex = JSON.parse(text);
    const isValid =
      chains.every(({ chain, head }) => isChainName(chain) && isHead(head) && isCount(head.number)) &&
      blobs.every(({ hash, size }) => isText(hash) && isCount(size)) &&
      (checkpoint === null || isText(checkpoint));
    return isValid && Object.keys(rest).length === 0 ? { chains, blobs, checkpoint } : null;
  } catch {
    return null;
  }
}
