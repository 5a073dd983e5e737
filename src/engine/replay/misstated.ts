// An erasure with the wrong digest would break the seal of its target, and so cost that event's whole chain.
import { CairnError } from "../../../projections/kernel/errors.js";
import { MAX_EVENT_BYTES } from "../log/limits.js";
import { asBuffer, LINE_FEED } from "../log/line.js";
import { NO_HEAD } from "../log/seal.js";
import type { Mark } from "../log/signed-head.js";
import type { ErasedDigests } from "../log/source.js";
import { digestLeftIn, unsealedLines } from "../log/unsealed.js";
import type { CorrectedStore } from "./corrected.js";
import { type Incoming, type Offer, readerOf } from "./incoming.js";
import { visitLines } from "./lines.js";

const WINDOW_BYTES = 2 * MAX_EVENT_BYTES;

/** The true digests of the claimed events that are here. */
export async function digestsHere(
  store: CorrectedStore,
  known: ErasedDigests,
  claims: readonly ErasedDigests[],
): Promise<Map<string, string>> {
  const wanted = new Set(claims.flatMap((claimed) => [...claimed.keys()].filter((id) => !known.has(id))));
  const digests = new Map(known);
  if (wanted.size === 0) return digests;
  await visitLines(store, ["work"], (line) => {
    if (wanted.has(line.id)) digests.set(line.id, line.digest);
  });
  return digests;
}

/** Those that a claim gets wrong, in what the offer has after `held`. Only a chain that is whole is believed. */
export async function digestsOffered(
  offer: Offer,
  held: Mark | null,
  claimsOf: ReadonlyMap<string, readonly string[]>,
): Promise<ErasedDigests> {
  const incoming = await offer.open(held ?? NO_HEAD);
  const [erased, disputed] = [new Map<string, string>(), new Set<string>()];
  for await (const bytes of windowsOf(incoming)) {
    for (const line of unsealedLines(bytes)) {
      const left = digestLeftIn(line);
      if (left !== undefined) erased.set(line.id, left);
      if (claimsOf.get(line.id)?.some((claim) => claim !== (left ?? line.digest))) disputed.add(line.id);
    }
  }
  if (disputed.size === 0) return new Map();
  const sealed = new Map<string, string>();
  const reader = readerOf(incoming, erased);
  await reader
    .drain(({ lines }) => {
      for (const line of lines) if (disputed.has(line.id)) sealed.set(line.id, line.digest);
    })
    .catch((error) => {
      if (!(error instanceof CairnError && error.code === "UNSUPPORTED_FORMAT")) throw error;
    });
  return reader.head.seal === offer.head.seal ? sealed : new Map();
}

async function* windowsOf({ source, info, from }: Incoming): AsyncGenerator<Buffer> {
  for (let offset = from.end; offset < info.size; ) {
    const bytes = asBuffer(await source.read(info.chain, offset, Math.min(WINDOW_BYTES, info.size - offset)));
    yield bytes;
    offset += bytes.lastIndexOf(LINE_FEED) + 1 || WINDOW_BYTES;
  }
}
