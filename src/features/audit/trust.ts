// Whose signatures count, and what a checkpoint shows of a ledger.
import { resolve } from "node:path";
import { CairnError, type ErrorCode } from "../../../projections/kernel/errors.js";
import { LOG_NAMES } from "../../../projections/kernel/event.js";
import { clip } from "../../../projections/kernel/text.js";
import {
  type Checkpoint,
  checkpointSigner,
  differencesFrom,
  parseCheckpoint,
} from "../../engine/log/checkpoint.js";
import { headAt } from "../../engine/log/rewind.js";
import { type PublicKey, parsePublicKey } from "../../engine/log/signed-note.js";
import { findTip } from "../../engine/log/tip.js";
import type { Problem } from "../../engine/log/verify.js";
import type { Journal } from "../../engine/replay/journal.js";
import { exchangedHead } from "../../engine/stores/file/exchange.js";
import { readTextFile, STANDARD_INPUT } from "../../platform/text-file.js";
import type { Workspace } from "../../platform/workspace.js";

export function publicKeys(texts: readonly string[], code: ErrorCode): PublicKey[] {
  return texts.map((text) => {
    const key = parsePublicKey(text.trim());
    if (key !== null) return key;
    const problem = text.includes("PRIVATE+KEY")
      ? "A private key was given where a public one belongs"
      : `"${clip(text, 80)}" is not a public key`;
    throw new CairnError(code, `${problem}.`, "Give the line that `cairn audit key` prints.");
  });
}

export function pathFrom(here: Workspace, path: string): string {
  return path === STANDARD_INPUT ? path : resolve(here.cwd, path);
}

export async function readCheckpoint(here: Workspace, path: string): Promise<Checkpoint> {
  return parseCheckpoint(await readTextFile(pathFrom(here, path), "INVALID_INPUT"), path);
}

/** The checkpoint inside a bundle. */
export async function enclosedCheckpoint({ store }: Journal): Promise<Checkpoint | null> {
  const text = (await store.exported?.())?.checkpoint ?? null;
  return text === null ? null : parseCheckpoint(text, `The checkpoint in ${store.location}`);
}

interface Signed {
  /** The trusted key that signed it. */
  readonly signer: string | null;
  readonly problems: readonly Problem[];
}

export function checkSignature(checkpoint: Checkpoint, trusted: readonly PublicKey[]): Signed {
  const signer = checkpointSigner(checkpoint, trusted);
  if (typeof signer !== "string") return { signer: signer.text, problems: [] };
  const { name, bytes } = checkpoint.notes[0]?.signatures[0] ?? {};
  const message =
    signer === "forged"
      ? "The checkpoint's signature is wrong, so it was changed after it was signed."
      : `The checkpoint is signed by ${name}+${bytes?.toString("hex", 0, 4)}, which is not trusted here. Get that public key from its owner, and list it under "trustedKeys" in cairn.json.`;
  return { signer: null, problems: [{ code: "UNTRUSTED_SIGNATURE", message }] };
}

export async function mismatches({ corrected }: Journal, { heads }: Checkpoint): Promise<Problem[]> {
  const chains = await corrected.chains(LOG_NAMES);
  const unpruned = heads.filter(({ chain }) => !corrected.corrections("activity").pruned.has(chain));
  const differences = await differencesFrom(unpruned, corrected, chains);
  return differences.map((message) => ({ code: "CHECKPOINT_MISMATCH", message }));
}

export interface Signature {
  readonly chain: string;
  readonly signer: string;
  /** The number of the newest commit that it covers. */
  readonly commit: number;
  /** Whether the chain still has the seal that was signed. */
  readonly holds: boolean;
  readonly isTrusted: boolean;
}

/** The signed heads that `sync` received or sent. */
export async function syncedSignatures(
  { store, corrected }: Journal,
  trusted: readonly PublicKey[],
): Promise<Signature[]> {
  const signatures: Signature[] = [];
  const tip = store.isFolder ? await findTip(corrected, await corrected.chains(["work"])) : {};
  for (const [chain, head] of Object.entries(tip)) {
    const signed = exchangedHead(store, chain);
    if (signed === null) continue;
    const { signer, number: commit, seal } = signed;
    const holds = (await headAt(corrected, chain, head, commit)).seal === seal;
    signatures.push({ chain, signer, commit, holds, isTrusted: trusted.some(({ text }) => text === signer) });
  }
  return signatures;
}
