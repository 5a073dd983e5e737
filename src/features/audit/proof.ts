// Proofs as JSON that needs no ledger: that an event is under a checkpoint, or that one checkpoint extends another.
import * as Schema from "effect/Schema";
import { CairnError } from "../../../projections/kernel/errors.js";
import type { RecordedEvent } from "../../../projections/kernel/event.js";
import { decodeOrRefuse } from "../../../projections/shared/schema.js";
import { type Checkpoint, parseCheckpoint, sealLeaf, type TreeHead } from "../../engine/log/checkpoint.js";
import { Line } from "../../engine/log/line.js";
import { checkConsistency, checkInclusion } from "../../engine/log/merkle.js";
import type { Commit } from "../../engine/log/scanner.js";
import { type SealedLine, sealOf } from "../../engine/log/seal.js";
import { fromBase64 } from "../../engine/log/signed-note.js";

const matching = (pattern: RegExp): Schema.String => Schema.String.check(Schema.isPattern(pattern));
const Path = Schema.Array(Schema.String);

// A tab or a line feed in the wrong place could make one sealed line pass for two others.
const ProofLine = Schema.Struct({
  facts: matching(/^\[[^\t\n]*\t$/),
  digest: matching(/^[\w-]{43}$/),
});

const InclusionProof = Schema.Struct({
  proves: Schema.Literal("inclusion"),
  event: Schema.String,
  /** As stored. Null if they were erased. */
  words: Schema.NullOr(matching(/^[^\t\n]*$/)),
  chain: Schema.String,
  commit: Schema.Struct({
    number: Schema.Int,
    prev: matching(/^[0-9a-f]{64}$/),
    lines: Schema.Array(ProofLine),
  }),
  path: Path,
  checkpoint: Schema.String,
});

const ConsistencyProof = Schema.Struct({
  proves: Schema.Literal("consistency"),
  /** One for each chain of `from`, in its order. */
  paths: Schema.Array(Path),
  from: Schema.String,
  checkpoint: Schema.String,
});

const Proof = Schema.Union([InclusionProof, ConsistencyProof]);
export type Proof = typeof Proof.Type;

/** The part of a proof that describes an event's commit. It copies the lines, whose buffer is reused. */
export function inclusionOf(
  commit: Commit,
  line: Line,
): Omit<typeof InclusionProof.Type, "path" | "checkpoint"> {
  const { chain, number, prev } = commit;
  const lines = commit.lines.map(({ facts, digest }) => ({ facts: facts.toString(), digest }));
  const words = line.erasedDigest === undefined ? line.words.toString() : null;
  return { proves: "inclusion", event: line.id, words, chain, commit: { number, prev, lines } };
}

export function parseProof(text: string, name: string): Proof {
  const hint = "Give the file exactly as `cairn audit prove` wrote it.";
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (cause) {
    throw new CairnError("INVALID_INPUT", `${name} is not a proof, since it is not JSON.`, hint, cause);
  }
  return decodeOrRefuse(Proof, value, { code: "INVALID_INPUT", subject: `${name} is not a proof`, hint });
}

interface CheckedProof {
  readonly holds: boolean;
  /** The caller decides whether to trust their signers. */
  readonly checkpoints: readonly Checkpoint[];
  readonly event: RecordedEvent | null;
}

export function checkProof(proof: Proof): CheckedProof {
  const checkpoint = parseCheckpoint(proof.checkpoint, "The proof's checkpoint");
  const headOf = (name: string): TreeHead | undefined => checkpoint.heads.find(({ chain }) => chain === name);
  const hashes = (path: readonly string[] = []): Buffer[] =>
    path.map((text) => fromBase64(text) ?? Buffer.of());
  if (proof.proves === "consistency") {
    const from = parseCheckpoint(proof.from, "The proof's earlier checkpoint");
    const holds = from.heads.every((older, index) => {
      const newer = headOf(older.chain);
      return newer !== undefined && checkConsistency(older, newer, hashes(proof.paths[index]));
    });
    return { holds, checkpoints: [from, checkpoint], event: null };
  }
  const { number, prev, lines } = proof.commit;
  const head = headOf(proof.chain);
  const event = eventOf(proof);
  const sealed = lines.map(({ facts, digest }): SealedLine => {
    const bytes = Buffer.from(facts);
    return { bytes, start: 0, tab: bytes.length - 1, digest };
  });
  const leaf = sealLeaf(sealOf(prev, number, sealed));
  const holds =
    event !== null && head !== undefined && checkInclusion(number, leaf, head, hashes(proof.path));
  return { holds, checkpoints: [checkpoint], event: holds ? event : null };
}

function eventOf({ event: id, words, commit }: typeof InclusionProof.Type): RecordedEvent | null {
  for (const { facts, digest } of commit.lines.filter((line) => line.facts.includes(id))) {
    const bytes = Buffer.from(`${facts}${words}]`);
    const erased = words === null ? new Map([[id, digest]]) : undefined;
    const line = new Line({ bytes, offset: 0, erased }, 0, Buffer.byteLength(facts) - 1, bytes.length);
    const event = line.digest === digest ? line.parse() : null;
    if (event?.id === id) return event;
  }
  return null;
}
