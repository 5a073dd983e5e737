import { createReadStream } from "node:fs";
import { resolve } from "node:path";
import * as Schema from "effect/Schema";
import { CairnError, messageOf } from "../../../projections/kernel/errors.js";
import { secretIn } from "../../../projections/kernel/redaction/secret-in.js";
import { BLOB_HEADER, countLines } from "../../../projections/packs/content.js";
import { PackStored } from "../../../projections/packs/events.js";
import { type Pack, packId, packNamed, packs } from "../../../projections/packs/state.js";
import { receiptText, type Savings, savingsOf } from "../../../projections/packs/views.js";
import { sha256Hex } from "../../engine/log/digest.js";
import { expiryOf } from "../../operation/clock.js";
import {
  attempt,
  CurrentCall,
  CurrentLedger,
  fail,
  type OpGen,
  query,
  record,
  setting,
  withJournal,
  workspace,
} from "../../operation/context.js";
import { flag, optionalText, time } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { withRedactions } from "../../operation/recorded.js";
import { bytesUpTo, MEBIBYTE, STANDARD_INPUT } from "../../platform/text-file.js";
import { DEFAULT_EXPIRY, packExpiry } from "./settings.js";

export type Packed = Pack & Savings & { readonly redactions: number };

export const MAX_PACK_BYTES = 64 * MEBIBYTE;

async function bytesFrom(source: AsyncIterable<Buffer> | Buffer[], name: string): Promise<Buffer> {
  const bytes = await bytesUpTo(source, MAX_PACK_BYTES).catch((cause) => {
    throw new CairnError(
      "INVALID_INPUT",
      `${name} cannot be read: ${messageOf(cause)}.`,
      "Check the path.",
      cause,
    );
  });
  if (bytes !== null) return bytes;
  const hint = "Split it, or pack the part that matters.";
  throw new CairnError("TOO_LARGE", "A pack holds at most 64 MiB. Nothing was stored.", hint);
}

function* contentFrom(cwd: string, file: string | undefined, text: string | undefined): OpGen<Buffer> {
  const { channel } = yield* CurrentCall;
  const isPiped = file === undefined || file === STANDARD_INPUT;
  const hasInput =
    (channel === "cli" || channel === "terminal") && (file === STANDARD_INPUT || !process.stdin.isTTY);
  if (text === undefined ? isPiped && !hasInput : file !== undefined) {
    const hint = "Name a file, give --text, or pipe it in: npm test 2>&1 | cairn pack add";
    return yield* fail("INVALID_INPUT", "There must be one thing to pack.", hint);
  }
  if (text !== undefined) return yield* attempt(() => bytesFrom([Buffer.from(text)], "The text"));
  if (isPiped) return yield* attempt(() => bytesFrom(process.stdin, "Standard input"));
  return yield* attempt(() => bytesFrom(createReadStream(resolve(cwd, file)), file));
}

export const add = defineOperation({
  name: "pack add",
  description: "Store long output on this machine, and print a short receipt in its place",
  example: 'cairn pack add plan.md --label "The plan" --expires 2d',
  input: {
    file: optionalText("a file (default: standard input)"),
    text: Schema.optional(Schema.String.annotate({ description: "the content itself" })),
    label: optionalText("what it is"),
    expires: time(`a span, a time or "never" (default: ${DEFAULT_EXPIRY})`),
    allowSecrets: flag("store it although it looks as if it holds a secret"),
  },
  cli: { positional: ["file"] },
  *run(input): OpGen<Packed> {
    const here = yield* workspace;
    const expires = input.expires ?? (yield* setting(packExpiry));
    const expiresAt = expires === "never" ? null : expiryOf(expires);
    const content = yield* contentFrom(here.cwd, input.file, input.text);
    const { secrets } = (yield* CurrentLedger).journal.author.surroundings;
    const secret = input.allowSecrets ? null : secretIn(content, secrets);
    if (secret !== null) {
      const problem = `Line ${secret.line} looks like a ${secret.kind}. Nothing was stored.`;
      return yield* fail("SECRET_FOUND", problem, "Remove it, or add --allow-secrets to keep it as it is.");
    }
    const stored = Buffer.concat([BLOB_HEADER, content]);
    const put = withJournal((journal) => journal.putBlob(stored));
    const blob = yield* put;
    const sha256 = sha256Hex(content);
    const facts = {
      label: input.label ?? null,
      bytes: content.length,
      lines: countLines(content),
      expiresAt,
    };
    const shownBytes = Buffer.byteLength(`${receiptText({ ...facts, id: packId(sha256) })}\n`);
    const { redactions } = yield* record(PackStored, { ...facts, sha256, blob, shownBytes });
    // A clean may have deleted an earlier pack of this content in between.
    yield* put;
    const pack = yield* query({ packs }, (states) => packNamed(states.packs, sha256));
    return { ...pack, ...savingsOf(pack), redactions };
  },
  text: (packed) => withRedactions(packed, receiptText(packed)),
});
