import { existsSync, statSync } from "node:fs";
import { BUILT_IN_EVENTS } from "../../../projections/catalog.js";
import { CairnError } from "../../../projections/kernel/errors.js";
import { counted, oneLine } from "../../../projections/kernel/text.js";
import { Catalog } from "../../engine/replay/catalog.js";
import { type OpGen, withJournal, workspace } from "../../operation/context.js";
import { flag, list, optionalText } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { existingSigningKey } from "../audit/keys.js";
import { pathFrom } from "../audit/trust.js";
import type { SyncCounts, SyncOptions } from "./exchange.js";
import { RemoteLink } from "./git/link.js";
import { acceptedKeys } from "./settings.js";

export interface Synced extends Readonly<SyncCounts> {
  /** False if a chain was refused or rolled back. The others were exchanged all the same. */
  readonly ok: boolean;
  readonly remote: string;
  readonly isDryRun: boolean;
}

const MAX_SHOWN = 20;

export const sync = defineOperation({
  name: "sync",
  description: "Exchange the work log with a git remote, or take in an exported file",
  example: "cairn sync origin --dry-run",
  input: {
    remote: optionalText("a git remote's name or URL, or an exported file (default: origin)"),
    dryRun: flag("only show what would come, and what would leave this machine"),
    pullOnly: flag("send nothing"),
    pushOnly: flag("take nothing in"),
    allow: list("an event that may go although it looks like a secret"),
    allowFuture: flag("accept events that are dated over a day ahead"),
    restore: flag("replace a refused chain on the remote with this clone's copy"),
  },
  cli: { positional: ["remote"] },
  *run(input): OpGen<Synced> {
    const here = yield* workspace;
    return yield* withJournal(async (journal) => {
      const { store } = journal;
      const path = input.remote === undefined ? null : pathFrom(here, input.remote);
      const file = path !== null && existsSync(path) && statSync(path).isFile() ? path : null;
      if (input.pushOnly && (input.pullOnly || file !== null))
        throw new CairnError(
          "INVALID_INPUT",
          "That leaves nothing to do.",
          "Leave out --push-only. To write a file: cairn audit export",
        );
      if (!store.isFolder && file === null)
        throw new CairnError(
          "INVALID_INPUT",
          "Only a ledger that is kept in files can sync through git.",
          "See: cairn move --help",
        );
      const link = file === null ? await RemoteLink.to(here, () => store.location, input.remote) : null;

      const accepted = await here.setting(acceptedKeys);
      const own = process.env.CAIRN_SIGNING_KEY === "" ? undefined : existingSigningKey()?.publicKey;
      const options: SyncOptions = {
        catalog: new Catalog(BUILT_IN_EVENTS),
        isDryRun: input.dryRun ?? false,
        pulls: !input.pushOnly,
        pushes: !input.pullOnly,
        restores: input.restore ?? false,
        allowsFuture: input.allowFuture ?? false,
        allowed: input.allow,
        acceptedKeys: accepted?.map(({ text }) => text) ?? null,
        isOwn: ({ signer }) => signer === own?.text,
      };
      const counts: SyncCounts = { received: 0, sent: 0, leaving: [], forks: [], replaced: [], problems: [] };
      // This creates the ledger, or moves it after a `git init`.
      await store.ownChain("work", "");
      const run = { journal, options, counts };
      const known = [...(accepted ?? []), ...(own ? [own] : [])];
      if (link !== null) await (await import("./exchange.js")).exchange(run, link);
      else await (await import("./from-file.js")).takeFromFile(run, file as string, known);
      const remote = link?.name ?? (file as string);
      return { ok: counts.problems.length === 0, remote, isDryRun: options.isDryRun, ...counts };
    });
  },
  text: syncText,
  exitStatus: ({ ok }) => (ok ? 0 : 1),
});

function syncText({ remote, isDryRun, received, sent, leaving, forks, replaced, problems }: Synced): string {
  const shown = isDryRun
    ? leaving.slice(0, MAX_SHOWN).map(({ id, type }) => `  ${id}  ${oneLine(type)}`)
    : [];
  const refusedHint = "To replace a refused chain on the remote with the copy that is here, add --restore.";
  return [
    ...problems.map(({ chain, code, message }) =>
      oneLine(`${code === "REFUSED" ? "Refused" : "Kept our copy of"} ${chain}. ${message}`),
    ),
    ...(problems.some(({ message }) => /^It was (?:changed|rewritten)/.test(message)) && replaced.length === 0
      ? [refusedHint]
      : []),
    ...forks.map(
      (chain) =>
        `A copy of this folder also wrote to ${chain}. That is a fork, not tampering, and both sides are kept.`,
    ),
    ...replaced.map(
      (chain) => `${isDryRun ? "Would replace" : "Replaced"} the remote's history of ${chain}.`,
    ),
    oneLine(
      `${isDryRun ? "Would receive" : "Received"} ${counted(received, "event")}, and ${isDryRun ? "send" : "sent"} ${sent} (${remote})${shown.length > 0 ? ":" : "."}`,
    ),
    ...shown,
    ...(shown.length > 0 && sent > shown.length ? [`  … and ${sent - shown.length} more`] : []),
  ].join("\n");
}
