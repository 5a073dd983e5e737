// These shapes are stored, and never change.
import * as Schema from "effect/Schema";
import { builtInEvent } from "../shared/built-in.js";
import { Text, Texts } from "../shared/schema.js";

export const Peer = Schema.Literals(["snipara", "agent-memory", "snitch"]);
export type Peer = typeof Peer.Type;

/** An entry of another tool's history. It is that tool's word, so nothing is derived from it. */
export const PeerReported = builtInEvent("peer.reported", {
  log: "activity",
  facts: { peer: Peer },
  words: { kind: Text, text: Text, files: Texts },
  describe: ({ peer, kind, text }) => `${peer} ${kind}: ${text}`,
});
