import { CairnError } from "../../../projections/kernel/errors.js";
import type { RecordedEvent } from "../../../projections/kernel/event.js";
import { describeProblem, everyFold, type Integrity, integrityOf } from "../../engine/audit/integrity.js";
import type { Checkpoint } from "../../engine/log/checkpoint.js";
import type { PublicKey } from "../../engine/log/signed-note.js";
import { logOf } from "../../engine/log/source.js";
import type { Problem } from "../../engine/log/verify.js";
import { storeAt } from "../../engine/open.js";
import { Journal } from "../../engine/replay/journal.js";
import { CurrentCall, type OpGen, withJournal, workspace } from "../../operation/context.js";
import { list, optionalText } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { readTextFile } from "../../platform/text-file.js";
import type { Workspace } from "../../platform/workspace.js";
import { existingSigningKey } from "./keys.js";
import { checkProof, parseProof } from "./proof.js";
import { trustedKeys } from "./settings.js";
import {
  checkSignature,
  enclosedCheckpoint,
  mismatches,
  pathFrom,
  publicKeys,
  readCheckpoint,
} from "./trust.js";
import { verificationText } from "./verification-text.js";

export interface Verification extends Integrity {
  /** The trusted key that signed the checkpoint or the proof. */
  readonly signer: string | null;
  /** How many commits of the checkpoint's logs it does not cover. Null with no checkpoint. */
  readonly unsignedCommits: number | null;
  /** The event that a proof of inclusion shows. */
  readonly event: RecordedEvent | null;
}

interface TrustedKeys {
  readonly keys: readonly PublicKey[];
  /** Whether someone has said whose signature to expect. */
  readonly isStated: boolean;
}

const NO_SIGNATURE = { signer: null, unsignedCommits: null, event: null };
const MAX_PROOF_MEBIBYTES = 64;

export const verify = defineOperation({
  name: "verify",
  description: "Check every seal and snapshot, a checkpoint, or a proof",
  example: "cairn verify",
  mcp: { without: ["bundle", "checkpoint", "proof"] },
  isReadOnly: true,
  input: {
    bundle: optionalText("an exported file to verify, in place of the ledger"),
    checkpoint: optionalText("a checkpoint's file, which the ledger must still hold"),
    proof: optionalText("a proof's file, which needs no ledger"),
    keys: list("a public key to trust (default: those of cairn.json, else your own)"),
  },
  cli: { positional: ["bundle"] },
  *run(input): OpGen<Verification> {
    const here = yield* workspace;
    const call = yield* CurrentCall;
    return yield* withJournal(async (own) => {
      const trust = (): Promise<TrustedKeys> => trustAt(here, input.keys);
      if (input.proof !== undefined) {
        if ((input.bundle ?? input.checkpoint) !== undefined)
          throw new CairnError("INVALID_INPUT", "A proof holds its own checkpoint.", "Give --proof alone.");
        return verifyProof(here, input.proof, await trust());
      }
      const journal =
        input.bundle === undefined ? own : new Journal(storeAt(pathFrom(here, input.bundle)), own.author);
      const given = input.checkpoint === undefined ? null : await readCheckpoint(here, input.checkpoint);
      if (given === null && input.keys !== undefined && journal.store.exported === undefined)
        throw new CairnError(
          "INVALID_INPUT",
          "There is no signature for that key to check.",
          "Add --checkpoint FILE.",
        );
      const { BUILT_IN_PROJECTIONS } = await import("../../../generated/projections.js");
      const integrity = await integrityOf(journal, call, everyFold(journal, BUILT_IN_PROJECTIONS));
      const whole = { ...integrity, ...NO_SIGNATURE };
      if (integrity.problems.some(({ code }) => code !== "SNAPSHOT_WRONG")) return whole;
      if (given !== null) return checkAgainst(journal, whole, given, await trust());
      return journal.store.exported === undefined ? whole : verifyBundle(journal, whole, await trust());
    });
  },
  text: verificationText,
  exitStatus: ({ problems }) => exitStatusOf(problems),
});

/** An untrusted signature exits with 1, as a failed check does. Any other problem is damage. */
export function exitStatusOf(problems: readonly Problem[]): number {
  return Math.max(0, ...problems.map(({ code }) => (code === "UNTRUSTED_SIGNATURE" ? 1 : 3)));
}

/** Whoever can rewrite this ledger can also use this machine's key, so that key is trusted only if no other is named. */
export async function trustAt(here: Workspace, given: readonly string[] | undefined): Promise<TrustedKeys> {
  const stated = given === undefined ? await here.setting(trustedKeys) : publicKeys(given, "INVALID_INPUT");
  const own = stated.length === 0 ? existingSigningKey() : null;
  return { keys: own === null ? stated : [own.publicKey], isStated: stated.length > 0 };
}

async function checkAgainst(
  journal: Journal,
  whole: Verification,
  checkpoint: Checkpoint,
  { keys }: TrustedKeys,
): Promise<Verification> {
  const { signer, problems: untrusted } = checkSignature(checkpoint, keys);
  const problems = [...whole.problems, ...untrusted, ...(await mismatches(journal, checkpoint))];
  const sizes = new Map(checkpoint.heads.map(({ chain, size }) => [chain, size]));
  const logs = checkpoint.heads.map(({ chain }) => logOf(chain));
  const unsignedCommits = whole.chains
    .filter(({ chain }) => logs.includes(logOf(chain)) || journal.store.exported !== undefined)
    .reduce((sum, { chain, commits }) => sum + Math.max(0, commits + 1 - (sizes.get(chain) ?? 1)), 0);
  const { pruned } = journal.corrected.corrections("activity");
  const unchecked = checkpoint.heads
    .filter(({ chain }) => pruned.has(chain))
    .map(
      ({ chain }) => `The checkpoint covers ${chain}, which was pruned, and so cannot be compared with it.`,
    );
  const warnings = [...whole.warnings, ...unchecked];
  return { ...whole, ok: problems.length === 0, problems, warnings, signer, unsignedCommits };
}

/** An unknown or missing signer is only a warning, unless trusted keys were named. */
async function verifyBundle(
  journal: Journal,
  whole: Verification,
  trust: TrustedKeys,
): Promise<Verification> {
  const checkpoint = await enclosedCheckpoint(journal);
  const checked = checkpoint === null ? whole : await checkAgainst(journal, whole, checkpoint, trust);
  const found: Problem[] = [...checked.problems];
  if (checkpoint === null) found.push({ code: "UNTRUSTED_SIGNATURE", message: "The bundle is not signed." });
  if (checked.unsignedCommits)
    found.push({
      code: "CHECKPOINT_MISMATCH",
      message: "The bundle holds commits that its checkpoint does not cover.",
    });
  for (const hash of await journal.store.listBlobs()) {
    if ((await journal.getBlob(hash)) === null)
      found.push({ code: "CHECKPOINT_MISMATCH", message: `The bundle's blob ${hash} was changed.` });
  }
  const problems = found.filter(({ code }) => trust.isStated || code !== "UNTRUSTED_SIGNATURE");
  const warnings = [
    ...checked.warnings,
    ...found.filter((one) => !problems.includes(one)).map(describeProblem),
  ];
  return { ...checked, ok: problems.length === 0, problems, warnings };
}

async function verifyProof(here: Workspace, path: string, { keys }: TrustedKeys): Promise<Verification> {
  const text = await readTextFile(pathFrom(here, path), "INVALID_INPUT", MAX_PROOF_MEBIBYTES);
  const { holds, checkpoints, event } = checkProof(parseProof(text, path));
  const signatures = checkpoints.map((checkpoint) => checkSignature(checkpoint, keys));
  const problems = signatures.flatMap((signed) => signed.problems);
  if (!holds)
    problems.push({ code: "PROOF_INVALID", message: "The proof does not lead to its checkpoint's root." });
  const ok = problems.length === 0;
  const nothingRead = {
    warnings: [],
    chains: [],
    erased: 0,
    repairs: [],
    prunings: [],
    snapshots: [],
    unsignedCommits: null,
  };
  const signer = signatures.at(-1)?.signer ?? null;
  const shown = ok ? event : null;
  return { ok, events: shown ? 1 : 0, problems, ...nothingRead, signer, event: shown };
}
