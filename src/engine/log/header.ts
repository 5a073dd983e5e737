// Commit 0 of a chain holds one event, which names the format, the log and the chain. Readers never see it.

import { CairnError } from "../../../projections/kernel/errors.js";
import type { JsonRecord } from "../../../projections/kernel/json.js";
import { EncodedEvent } from "./encode.js";
import type { Commit } from "./scanner.js";

const FORMAT_VERSION = 1;
const HEADER_TYPE = "chain.started";

/** `chain` is a chain's full name: its log, a slash, and its own name. */
export function encodeHeader(chain: string, nowMs: number): EncodedEvent {
  const [log, name] = chain.split("/");
  const facts = { format: FORMAT_VERSION, log, chain: name };
  const at = new Date(nowMs).toISOString();
  return new EncodedEvent({ type: HEADER_TYPE, v: 1, at, actor: "cairn", facts, words: {} });
}

/** Whether commit 0 is this chain's header. A header of another format stops the reader altogether. */
export function isHeaderOf({ chain, lines }: Commit): boolean {
  const header = lines.length === 1 ? lines[0]?.parse() : null;
  if (header?.type !== HEADER_TYPE) return false;
  const { format, log, chain: name } = header.data as JsonRecord;
  if (format !== FORMAT_VERSION) {
    throw new CairnError(
      "UNSUPPORTED_FORMAT",
      `Chain ${chain} has format ${format}, and this version of Cairn reads format ${FORMAT_VERSION}.`,
      "Upgrade cairnlog.",
    );
  }
  return `${log}/${name}` === chain;
}
