import { LOG_NAMES } from "../../../projections/kernel/event.js";
import { counted, shellWords } from "../../../projections/kernel/text.js";
import type { BlobsOf } from "../../engine/audit/erasable.js";
import { BUNDLE_OPENING, type BundleIndex, bundleEnding } from "../../engine/log/bundle.js";
import { ChainReader } from "../../engine/log/chain.js";
import { commitBytes } from "../../engine/log/copy.js";
import { NO_HEAD } from "../../engine/log/seal.js";
import { bytesOf, type ChainInfo } from "../../engine/log/source.js";
import type { Journal } from "../../engine/replay/journal.js";
import { CurrentCall, type OpGen, withJournal, workspace } from "../../operation/context.js";
import { flag, list, optionalText } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { type Write, writeOutputFile } from "../../platform/output-file.js";
import { signingKey } from "./keys.js";
import { requireSameCorrections, SecretWatch } from "./outgoing.js";
import { ownedBlobs } from "./owned-blobs.js";
import { chainsToVouchFor, sign } from "./signing.js";
import { pathFrom } from "./trust.js";

export interface ExportedBundle {
  readonly file: string;
  readonly events: number;
  /** The public key that signed it. */
  readonly signer: string | null;
}

interface Export {
  readonly journal: Journal;
  readonly write: Write;
  readonly secrets: SecretWatch;
  readonly blobsOf: BlobsOf;
  readonly onBytes: (count: number) => void;
  /** The blobs to add, by hash. */
  readonly blobs: Set<string>;
  events: number;
}

const DEFAULT_FILE = "ledger.cairn";

export const exportBundle = defineOperation({
  name: "audit export",
  description: "Write the log as one signed file that reads as a ledger",
  example: "cairn audit export ledger.cairn",
  input: {
    out: optionalText(`the file to write (default: ${DEFAULT_FILE})`),
    all: flag("the activity log too"),
    outputs: flag("the output of checks too"),
    unsigned: flag("sign nothing, and so need no key"),
    allow: list("an event that may go although it looks like a secret"),
  },
  cli: { positional: ["out"] },
  *run(input): OpGen<ExportedBundle> {
    const file = pathFrom(yield* workspace, input.out ?? DEFAULT_FILE);
    const { onProgress } = yield* CurrentCall;
    const logs = input.all ? LOG_NAMES : (["work"] as const);
    return yield* withJournal(async (journal) => {
      const infos = await chainsToVouchFor(journal, logs);
      const total = bytesOf(infos);
      let done = 0;
      const onBytes = (count: number): void => {
        done += count;
        onProgress?.({ label: "Exporting", done, total });
      };
      const secrets = new SecretWatch(journal.author.surroundings, input.allow);
      const blobsOf = input.outputs ? await ownedBlobs() : (): string[] => [];
      return writeOutputFile(file, BUNDLE_OPENING, async (write) => {
        const job: Export = { journal, write, secrets, blobsOf, onBytes, blobs: new Set(), events: 0 };
        write(BUNDLE_OPENING);
        const chains: BundleIndex["chains"][number][] = [];
        for (const info of infos) chains.push(await packChain(job, info));
        secrets.refuseIfFound();
        await requireSameCorrections(journal, logs, infos);
        const blobs = await packBlobs(job);
        const checkpoint = input.unsigned ? null : (await sign(journal, logs, infos)).text;
        write(bundleEnding({ chains, blobs, checkpoint }));
        return { file, events: job.events, signer: input.unsigned ? null : signingKey().publicKey.text };
      });
    });
  },
  text: ({ file, events, signer }) =>
    [
      `Exported ${counted(events, "event")} to ${file}.`,
      `Check it anywhere: ${shellWords(["cairn", "verify", file, ...(signer === null ? [] : ["--key", signer])])}`,
      "To read it, give it to any command as --dir.",
    ].join("\n"),
});

async function packChain(job: Export, info: ChainInfo): Promise<BundleIndex["chains"][number]> {
  const { journal, write, secrets, blobsOf, blobs } = job;
  const reader = new ChainReader(journal.corrected, info, NO_HEAD, { yieldsHeader: true });
  let end = 0;
  for await (const commits of reader) {
    for (const line of commits.flatMap(({ number, lines }) => (number === 0 ? [] : lines))) {
      job.events++;
      secrets.look(line);
      for (const hash of line.erasedDigest === undefined ? blobsOf(line) : []) {
        const content = await journal.getBlob(hash);
        if (content !== null) secrets.look(line, new TextDecoder().decode(content));
        blobs.add(hash);
      }
    }
    const bytes = Buffer.concat(commits.map(commitBytes));
    write(bytes);
    end += bytes.length;
    job.onBytes(bytes.length);
  }
  return { chain: info.chain, head: { ...reader.head, end } };
}

async function packBlobs({ journal, write, blobs }: Export): Promise<BundleIndex["blobs"]> {
  const packed: BundleIndex["blobs"][number][] = [];
  for (const hash of blobs) {
    const content = await journal.getBlob(hash);
    if (content === null) continue;
    write(content);
    packed.push({ hash, size: content.length });
  }
  return packed;
}
