// The auditor's page. But for a label, everything that it shows comes from events that it has verified.

import { PAGE as REPORT_PAGE } from "../../../generated/report-page.js";
import { CairnError } from "../../../projections/kernel/errors.js";
import { LOG_NAMES } from "../../../projections/kernel/event.js";
import { ChainReader } from "../../engine/log/chain.js";
import { commitBytes } from "../../engine/log/copy.js";
import { NO_HEAD } from "../../engine/log/seal.js";
import { bytesOf, type ChainInfo } from "../../engine/log/source.js";
import type { Journal } from "../../engine/replay/journal.js";
import { signingKey } from "../audit/keys.js";
import { requireSameCorrections, SecretWatch } from "../audit/outgoing.js";
import { chainsToVouchFor, sign } from "../audit/signing.js";

export interface EmbeddedChain {
  readonly chain: string;
  /** The last seal, used in place of the witness. */
  readonly head: string;
  /** The accepted commits, with no empty lines. */
  readonly lines: readonly string[];
}

export interface Embedded {
  /** No seal covers this. */
  readonly label: { readonly project: string; readonly writtenAt: string };
  readonly chains: readonly EmbeddedChain[];
  readonly signature: { readonly checkpoint: string; readonly key: string } | null;
}

interface Request {
  readonly all?: boolean | undefined;
  readonly unsigned?: boolean | undefined;
  readonly allow?: readonly string[] | undefined;
}

const MAX_MEBIBYTES = 128;

export async function auditPage(
  journal: Journal,
  project: string,
  { all, unsigned, allow }: Request,
): Promise<{ readonly content: string; readonly signer: string | null }> {
  const logs = all ? LOG_NAMES : (["work"] as const);
  const infos = await chainsToVouchFor(journal, logs);
  if (bytesOf(infos) > MAX_MEBIBYTES * 2 ** 20) {
    const hint = `${all ? "Leave out --all, or give" : "Give"} the auditor a bundle: cairn audit export`;
    throw new CairnError("TOO_LARGE", `A page holds at most ${MAX_MEBIBYTES} MiB of log.`, hint);
  }
  const secrets = new SecretWatch(journal.author.surroundings, allow);
  const chains: EmbeddedChain[] = [];
  for (const info of infos) chains.push(await embeddedChain(journal, info, secrets));
  secrets.refuseIfFound();
  await requireSameCorrections(journal, logs, infos);
  const signature = unsigned
    ? null
    : { checkpoint: (await sign(journal, logs, infos)).text, key: signingKey().publicKey.text };
  const label = { project, writtenAt: new Date().toISOString() };
  // With no "<" in it, the data can neither end its element nor open another.
  const data = JSON.stringify({ label, chains, signature } satisfies Embedded, null, 1).replaceAll(
    "<",
    "\\u003c",
  );
  return {
    content: `${REPORT_PAGE}<script type="application/json" id="ledger">\n${data}\n</script>\n`,
    signer: signature?.key ?? null,
  };
}

async function embeddedChain(
  { corrected }: Journal,
  info: ChainInfo,
  secrets: SecretWatch,
): Promise<EmbeddedChain> {
  const reader = new ChainReader(corrected, info, NO_HEAD, { yieldsHeader: true });
  const lines: string[] = [];
  for await (const commits of reader) {
    for (const commit of commits) {
      for (const line of commit.lines) secrets.look(line);
      for (const text of commitBytes(commit).toString().split("\n").slice(1, -1)) lines.push(text);
    }
  }
  return { chain: info.chain, head: reader.head.seal, lines };
}
