import { CairnError } from "../../../projections/kernel/errors.js";
import { LOG_NAMES } from "../../../projections/kernel/event.js";
import { eventIdOf, noSuchEvent } from "../../engine/audit/event-id.js";
import { type Checkpoint, differencesFrom, treesOf } from "../../engine/log/checkpoint.js";
import { planConsistency, planInclusion, type Range } from "../../engine/log/merkle.js";
import { type ChainInfo, logOf } from "../../engine/log/source.js";
import type { Journal } from "../../engine/replay/journal.js";
import { visitLines } from "../../engine/replay/lines.js";
import { type OpGen, withJournal, workspace } from "../../operation/context.js";
import { optionalText } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { writeOutputFile } from "../../platform/output-file.js";
import { checkProof, inclusionOf, type Proof } from "./proof.js";
import { chainsToVouchFor, sign } from "./signing.js";
import { pathFrom, readCheckpoint } from "./trust.js";

const PROOF_OPENING = '{\n  "proves"';

export const prove = defineOperation({
  name: "audit prove",
  description: "Prove that an event is in the log, or that the log only grew",
  example: "cairn audit prove 01MBAEB1MSNQMGD0AHD6FADRGQ --out event.proof",
  input: {
    event: optionalText("the id of the event to prove"),
    from: optionalText("an earlier checkpoint's file, to prove that the log extends it"),
    checkpoint: optionalText("the file of the checkpoint to prove against (default: sign one now)"),
    out: optionalText("the file to write (default: standard output)"),
  },
  cli: { positional: ["event"] },
  *run({ event, from, checkpoint, out }): OpGen<Proof> {
    const here = yield* workspace;
    return yield* withJournal(async (journal) => {
      if ((event === undefined) === (from === undefined))
        throw new CairnError(
          "INVALID_INPUT",
          "A proof is of one thing.",
          "Give an event's id, or --from FILE.",
        );
      const given = checkpoint === undefined ? null : await readCheckpoint(here, checkpoint);
      const proof =
        event === undefined
          ? await proveConsistency(journal, await readCheckpoint(here, from as string), given)
          : await proveInclusion(journal, eventIdOf(event), given);
      if (out !== undefined)
        await writeOutputFile(pathFrom(here, out), PROOF_OPENING, (write) => write(proofText(proof)));
      return proof;
    });
  },
  raw: (proof, { out }) => (out === undefined ? proofText(proof) : null),
  text: (_, { out }) => `Wrote ${out}. Anyone can check it: cairn verify --proof FILE --key PUBLIC_KEY`,
});

function proofText(proof: Proof): string {
  return `${JSON.stringify(proof, null, 2)}\n`;
}

async function proveInclusion(journal: Journal, id: string, given: Checkpoint | null): Promise<Proof> {
  const found: ReturnType<typeof inclusionOf>[] = [];
  await visitLines(journal.corrected, LOG_NAMES, (line, commit) => {
    if (line.id === id) found.push(inclusionOf(commit, line));
  });
  const [inclusion] = found;
  if (inclusion === undefined) throw noSuchEvent(id);
  const { chain, commit } = inclusion;
  const logs = logOf(chain) === "work" ? (["work"] as const) : LOG_NAMES;
  const chains = await chainsToVouchFor(journal, logs);
  const checkpoint = given ?? (await sign(journal, logs, chains));
  const head = checkpoint.heads.find((candidate) => candidate.chain === chain);
  if (head === undefined || head.size <= commit.number)
    throw new CairnError(
      "NOT_FOUND",
      `The checkpoint does not cover event ${id}.`,
      "Give a later one, or none.",
    );
  const path = await proofPath(journal, chains, chain, planInclusion(commit.number, [0, head.size]));
  return requireValid({ ...inclusion, path, checkpoint: checkpoint.text });
}

async function proveConsistency(
  journal: Journal,
  from: Checkpoint,
  given: Checkpoint | null,
): Promise<Proof> {
  const logs = from.heads.some(({ chain }) => logOf(chain) === "activity") ? LOG_NAMES : (["work"] as const);
  const chains = await chainsToVouchFor(journal, logs);
  const checkpoint = given ?? (await sign(journal, logs, chains));
  const [difference] = await differencesFrom(from.heads, journal.corrected, chains);
  if (difference !== undefined) throw unprovable(difference);
  const paths: string[][] = [];
  for (const older of from.heads) {
    const newer = checkpoint.heads.find(({ chain }) => chain === older.chain);
    if (newer === undefined || newer.size < older.size) {
      const problem = `The checkpoint in --from covers more of ${older.chain} than the other does.`;
      throw new CairnError("INVALID_INPUT", problem, "Give the earlier one as --from.");
    }
    paths.push(await proofPath(journal, chains, older.chain, planConsistency(older.size, [0, newer.size])));
  }
  return requireValid({ proves: "consistency", paths, from: from.text, checkpoint: checkpoint.text });
}

/** The Merkle roots of these ranges of a chain. */
async function proofPath(
  { corrected }: Journal,
  chains: readonly ChainInfo[],
  name: string,
  ranges: readonly Range[],
): Promise<string[]> {
  const info = chains.find(({ chain }) => chain === name) as ChainInfo;
  return (await treesOf(corrected, info, ranges)).map(({ root }) => root.toString("base64"));
}

function requireValid(proof: Proof): Proof {
  if (checkProof(proof).holds) return proof;
  throw unprovable("The ledger no longer holds what the checkpoint signed.");
}

function unprovable(difference: string): CairnError {
  return new CairnError(
    "LEDGER_DAMAGED",
    `${difference} There is no proof.`,
    "Restore the ledger that was signed.",
  );
}
