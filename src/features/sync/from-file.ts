import { checkpointSigner } from "../../engine/log/checkpoint.js";
import type { PublicKey } from "../../engine/log/signed-note.js";
import { Journal } from "../../engine/replay/journal.js";
import { offersOf } from "../../engine/replay/offers.js";
import { pull } from "../../engine/replay/pull.js";
import { finishReceivedErasures } from "../../engine/replay/scrub.js";
import { bundleStore } from "../../engine/stores/bundle.js";
import { enclosedCheckpoint, mismatches } from "../audit/trust.js";
import { notAccepted, type SyncRun } from "./run.js";

/** Takes in an exported bundle. `known` are the keys by which its signer can be recognised. */
export async function takeFromFile(
  { journal, options, counts }: SyncRun,
  path: string,
  known: readonly PublicKey[],
): Promise<void> {
  const bundle = new Journal(bundleStore(path), journal.author);
  const checkpoint = await enclosedCheckpoint(bundle);
  const key = checkpoint === null ? "unknown" : checkpointSigner(checkpoint, known);
  const offers = await offersOf(bundle.corrected, typeof key === "string" ? null : key.text);
  const isWhole =
    checkpoint === null ||
    (key !== "forged" &&
      offers.every(({ chain, head }) =>
        checkpoint.heads.some((signed) => signed.chain === chain && signed.size > head.number),
      ) &&
      (await mismatches(bundle, checkpoint)).length === 0);
  if (!isWhole) {
    counts.problems = offers.map(({ chain }) => ({
      chain,
      code: "REFUSED",
      message: "The file was changed after it was signed.",
    }));
  } else if (options.acceptedKeys !== null && key === "unknown") {
    counts.problems = offers.map(({ chain }) => notAccepted(chain, null, "REFUSED"));
  } else {
    const { events, forks, problems } = await pull(journal.corrected, offers, options);
    Object.assign(counts, { received: events, forks, problems });
    if (!options.isDryRun) await finishReceivedErasures(journal.corrected);
  }
}
