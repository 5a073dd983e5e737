// Commits from somewhere else are read to their end and checked, before a byte of them is stored.
import { decodeTime } from "ulid";
import { CairnError } from "../../../projections/kernel/errors.js";
import { decodeEvent } from "../../../projections/kernel/event.js";
import { objectOf, parseJson } from "../../../projections/kernel/json.js";
import { DAY_MS } from "../../../projections/kernel/time.js";
import { ChainReader } from "../log/chain.js";
import { DamageError } from "../log/damage.js";
import { isId, NO_ID } from "../log/ids.js";
import { MAX_EVENT_BYTES } from "../log/limits.js";
import { asBuffer, type Line } from "../log/line.js";
import { type Head, NO_HEAD } from "../log/seal.js";
import type { Mark } from "../log/signed-head.js";
import type { ChainInfo, ChainSource, ErasedDigests } from "../log/source.js";
import type { Catalog } from "./catalog.js";

/** A chain's bytes from just after `from`. */
export interface Incoming {
  readonly source: ChainSource;
  readonly info: ChainInfo;
  readonly from: Head;
}

/** A chain that another clone, a bundle or another store has. */
export interface Offer {
  readonly chain: string;
  readonly head: Mark;
  /** The public key that vouches for the head, if that is known. */
  readonly signer: string | null;
  /** The result may omit commits up to `held`, but no later ones. */
  open(held: Mark): Promise<Incoming>;
  /** Called once all of it has been checked. */
  onChecked?(head: Head): void;
}

export interface CheckOptions {
  readonly catalog: Catalog;
  readonly erased: ErasedDigests | undefined;
  /** The latest time accepted. An id from the far future would push every clone's later ids past it. */
  readonly latestMs: number;
}

export const MAX_FUTURE_MS: number = DAY_MS;

/** Why an offer is refused. */
export class Refusal extends Error {
  readonly code: "REFUSED" | "SKIPPED";

  constructor(message: string, code: Refusal["code"] = "REFUSED") {
    super(message);
    this.code = code;
  }
}

interface Inspection {
  readonly head: Head;
  /** How many events come after `held`. */
  readonly events: number;
  /** Its seal at the lower of its head and `held`. */
  readonly sharedSeal: string;
}

export function readerOf(
  { source, info, from }: Incoming,
  erased: ErasedDigests | undefined,
  onVoid?: () => void,
): ChainReader {
  const read: ChainSource["read"] = (...args) => source.read(...args);
  return new ChainReader(
    { ...(source.host && { host: source.host }), read, erased: async () => erased },
    info,
    from,
    {
      yieldsHeader: true,
      ...(onVoid && { onVoid }),
    },
  );
}

export async function inspect(
  offer: Offer,
  incoming: Incoming,
  held: Mark,
  options: CheckOptions,
): Promise<Inspection> {
  let hasVoids = false;
  const reader = readerOf(incoming, options.erased, () => {
    hasVoids = true;
  });
  let lastId = incoming.from.number > 0 ? incoming.from.lastId : NO_ID;
  let sharedSeal = incoming.from.seal;
  let events = 0;
  try {
    for await (const commits of reader) {
      for (const { number, seal, lines } of commits) {
        if (number <= held.number) sharedSeal = seal;
        for (const line of number === 0 ? [] : lines) lastId = await checked(line, lastId, options);
        if (number > Math.max(held.number, 0)) events += lines.length;
      }
    }
  } catch (error) {
    if (error instanceof DamageError) throw new Refusal(`It was changed: ${error.damage.message}`);
    const isUnreadable =
      error instanceof CairnError && ["UNSUPPORTED_FORMAT", "EVENT_UNREADABLE"].includes(error.code);
    throw isUnreadable ? new Refusal(`${error.message} A newer Cairn may have written it.`) : error;
  }
  const { head } = reader;
  // A store may hold void bytes, but a chain that was packed for sending must not.
  const hasExtraBytes = hasVoids && incoming.info.witness === null;
  if (head.seal !== offer.head.seal || head.number !== offer.head.number || hasExtraBytes)
    throw new Refusal(`It was changed: it is not the ${offer.head.number} commits that were signed.`);
  if (events > 0 && decodeTime(lastId) > options.latestMs) {
    const time = new Date(decodeTime(lastId)).toISOString();
    throw new Refusal(
      `It was written at ${time}, which is in the future. Check both clocks, or add --allow-future.`,
      "SKIPPED",
    );
  }
  return { head, events, sharedSeal };
}

/** Returns the line's id. A line that is not an event, or is too new to decode, would stop every reader here. */
async function checked(line: Line, lastId: string, { catalog }: CheckOptions): Promise<string> {
  const event = line.end - line.start < MAX_EVENT_BYTES ? line.parse() : null;
  if (event === null || event.id !== line.id || !isId(event.id) || event.id <= lastId)
    throw new Refusal(
      `After ${lastId || "its header"}, it holds a line that is no event or is out of order.`,
    );
  const definition = catalog.get(event.type);
  if (definition !== undefined) await decodeEvent(definition, event);
  return event.id;
}

/** The erasures that a chain of corrections claims. Other chains cannot be checked without them. */
export async function offeredErasures(offer: Offer): Promise<ErasedDigests> {
  const { source, info } = await offer.open(NO_HEAD);
  const lines = asBuffer(await source.read(info.chain, 0, info.size))
    .toString()
    .split("\n");
  const events = lines.map((line) => objectOf(parseJson(line.slice(1, line.indexOf(",\t")))));
  const claims = events.filter(({ type }) => type === "event.erased").map(({ data }) => objectOf(data));
  return new Map(claims.map(({ event, digest }) => [String(event), String(digest)]));
}
