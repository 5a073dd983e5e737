import * as Effect from "effect/Effect";
import { LOG_NAMES } from "../../../projections/kernel/event.js";
import { counted } from "../../../projections/kernel/text.js";
import { CHECKPOINT_OPENING } from "../../engine/log/checkpoint.js";
import { newSigningKey } from "../../engine/log/signed-note.js";
import { type Op, type OpGen, withJournal, workspace } from "../../operation/context.js";
import { flag, optionalText } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { writeOutputFile } from "../../platform/output-file.js";
import { KEY_NAME, signingKey } from "./keys.js";
import { chainsToVouchFor, sign } from "./signing.js";
import { pathFrom, readCheckpoint } from "./trust.js";

export interface Checkpointed {
  /** A signed note for each chain. */
  readonly checkpoint: string;
  /** `size` counts commits, with the header. `root` is in base64. */
  readonly chains: readonly { readonly chain: string; readonly size: number; readonly root: string }[];
  readonly publicKey: string;
}

export const checkpoint = defineOperation({
  name: "audit checkpoint",
  description: "Sign the log as it stands, to be kept somewhere else",
  example: "cairn audit checkpoint --out ledger.checkpoint",
  input: {
    out: optionalText("the file to write (default: standard output)"),
    all: flag("the activity log too"),
    extends: optionalText("an earlier checkpoint's file: refuse to sign unless the log still holds it"),
  },
  cli: { positional: ["out"] },
  *run(input): OpGen<Checkpointed> {
    const here = yield* workspace;
    const logs = input.all ? LOG_NAMES : (["work"] as const);
    return yield* withJournal(async (journal) => {
      const earlier = input.extends === undefined ? null : await readCheckpoint(here, input.extends);
      const { text, heads } = await sign(journal, logs, await chainsToVouchFor(journal, logs), earlier);
      if (input.out !== undefined)
        await writeOutputFile(pathFrom(here, input.out), CHECKPOINT_OPENING, (write) => write(text));
      const chains = heads.map(({ chain, size, root }) => ({ chain, size, root: root.toString("base64") }));
      return { checkpoint: text, chains, publicKey: signingKey().publicKey.text };
    });
  },
  raw: (made, { out }) => (out === undefined ? made.checkpoint : null),
  text: ({ chains }, { out }) =>
    `Signed ${counted(chains.length, "chain")} into ${out}. Keep it where the agent cannot write.`,
  notice: ({ publicKey }) => `Public key: ${publicKey}`,
});

export interface Keys {
  readonly publicKey: string;
  /** Only of a new pair, which is stored nowhere. */
  readonly privateKey?: string;
}

export const key = defineOperation({
  name: "audit key",
  description: "Print your public key, or make a pair for CI",
  example: "cairn audit key",
  input: { new: flag("print a new private key and its public key, and store neither") },
  run: (input): Op<Keys> =>
    Effect.sync(() => {
      const { text, publicKey } = input.new ? newSigningKey(KEY_NAME) : signingKey();
      return { publicKey: publicKey.text, ...(input.new && { privateKey: text }) };
    }),
  text: ({ publicKey, privateKey }) => (privateKey === undefined ? publicKey : `${privateKey}\n${publicKey}`),
  notice: ({ privateKey }) =>
    privateKey === undefined
      ? null
      : 'Keep the first line as the secret CAIRN_SIGNING_KEY, and list the second under "trustedKeys" in cairn.json.',
});
