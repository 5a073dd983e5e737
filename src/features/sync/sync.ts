import { existsSync, statSync } from "node:fs";
import { BUILT_IN_EVENTS } from "../../../projections/catalog.js";
import { CairnError } from "../../../projections/kernel/errors.js";
import { counted, oneLine } from "../../../projections/kernel/text.js";
import type { PublicKey } from "../../engine/log/signed-note.js";
import { Catalog } from "../../engine/replay/catalog.js";
import type { SyncProblem } from "../../engine/replay/pull.js";
import { type OpGen, withJournal, workspace } from "../../operation/context.js";
import { flag, list, optionalText } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { recoverSnapshots } from "../../operation/recover.js";
import { existingSigningKey, signingKey } from "../audit/keys.js";
import { pathFrom } from "../audit/trust.js";
import { RemoteLink } from "./git/link.js";
import { overGit } from "./git/transport.js";
import type { SyncCounts, SyncOptions } from "./run.js";
import { acceptedKeys } from "./settings.js";

export interface Synced extends Readonly<SyncCounts> {
  /** False if a chain was refused, rolled back or held back. The others were exchanged all the same. */
  readonly ok: boolean;
  readonly remote: string;
  readonly isDryRun: boolean;
}

const MAX_SHOWN = 20;
const OUTCOMES: Readonly<Record<SyncProblem["code"], string>> = {
  REFUSED: "Refused",
  SKIPPED: "Skipped",
  ROLLED_BACK: "Kept our copy of",
  HELD_BACK: "Held back",
};

export const sync = defineOperation({
  name: "sync",
  description: "Exchange the work log with a git remote, or take in an exported file",
  example: "cairn sync origin --dry-run",
  input: {
    remote: optionalText("a git remote's name or URL, or an exported file (default: origin)"),
    dryRun: flag("only show what would come, and what would leave this machine"),
    pullOnly: flag("send nothing"),
    pushOnly: flag("take nothing in"),
    allow: list("an event that may go although it looks like a secret, or the remote has erased it"),
    allowFuture: flag("accept and send events that are dated over a day ahead"),
    redate: flag("give new ids to this clone's events that a wrong clock dated in the future"),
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
      if (input.redate && (input.dryRun || input.pullOnly || input.allowFuture || file !== null))
        throw new CairnError(
          "INVALID_INPUT",
          "--redate changes this clone's chains, and pushes them to a git remote.",
          "Leave out --dry-run, --pull-only, --allow-future and the file.",
        );
      const link = file === null ? await RemoteLink.to(here, () => store.location, input.remote) : null;

      const accepted = await here.setting(acceptedKeys);
      let own: PublicKey | undefined;
      const ownKey = (): string | undefined => {
        own ??= process.env.CAIRN_SIGNING_KEY === "" ? undefined : existingSigningKey()?.publicKey;
        return own?.text;
      };
      const options: SyncOptions = {
        catalog: new Catalog(BUILT_IN_EVENTS),
        isDryRun: input.dryRun ?? false,
        pulls: !input.pushOnly,
        pushes: !input.pullOnly,
        restores: input.restore ?? false,
        allowsFuture: input.allowFuture ?? false,
        allowed: input.allow,
        acceptedKeys: accepted?.map(({ text }) => text) ?? null,
        ownKey,
        signingKey,
        isOwn: ({ signer }) => signer === ownKey(),
      };
      // This creates the ledger, or moves it after a `git init`.
      await store.ownChain("work", "");
      const key = ownKey();
      const redated = input.redate ? await (await import("./redate.js")).redate(journal, key) : [];
      const counts: SyncCounts = {
        received: 0,
        sent: 0,
        leaving: [],
        forks: [],
        replaced: [],
        removed: [],
        redated,
        problems: [],
      };
      const run = { journal, options, counts };
      const known = [...(accepted ?? []), ...(own ? [own] : [])];
      if (link !== null) await (await import("./exchange.js")).exchange(run, overGit(link));
      else await (await import("./from-file.js")).takeFromFile(run, file as string, known);
      if (counts.received > 0 && !options.isDryRun) await recoverSnapshots(journal);
      const remote = link?.name ?? (file as string);
      // Anyone may leave a ref on a remote, but a file was asked for as a whole.
      const ok = counts.problems.every(({ code }) => code === "SKIPPED" && file === null);
      return { ok, remote, isDryRun: options.isDryRun, ...counts };
    });
  },
  text: syncText,
  exitStatus: ({ ok }) => (ok ? 0 : 1),
});

function syncText(synced: Synced): string {
  const { remote, isDryRun, received, sent, leaving, forks, replaced, removed, redated, problems } = synced;
  const shown = isDryRun
    ? leaving.slice(0, MAX_SHOWN).map(({ id, type }) => `  ${id}  ${oneLine(type)}`)
    : [];
  const refusedHint = "To replace a refused chain on the remote with the copy that is here, add --restore.";
  return [
    ...redated.map((chain) => `Gave new ids to the events of ${chain} that were dated in the future.`),
    ...problems.map(({ chain, code, message }) => oneLine(`${OUTCOMES[code]} ${chain}. ${message}`)),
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
    ...removed.map((ref) =>
      oneLine(`${isDryRun ? "Would delete" : "Deleted"} ${ref}, a copy of a chain that held erased words.`),
    ),
    oneLine(
      `${isDryRun ? "Would receive" : "Received"} ${counted(received, "event")}, and ${isDryRun ? "send" : "sent"} ${sent} (${remote})${shown.length > 0 ? ":" : "."}`,
    ),
    ...shown,
    ...(shown.length > 0 && sent > shown.length ? [`  … and ${sent - shown.length} more`] : []),
  ].join("\n");
}
