import * as Schema from "effect/Schema";
import { CairnError } from "../../../projections/kernel/errors.js";
import { counted, oneLine } from "../../../projections/kernel/text.js";
import { copyWorkLog } from "../../engine/replay/copy.js";
import type { Pulled } from "../../engine/replay/pull.js";
import { attempt, CurrentLedger, type OpGen } from "../../operation/context.js";
import { defineOperation } from "../../operation/operation.js";

export const move = defineOperation({
  name: "move",
  description: "Copy the ledger into the PostgreSQL of CAIRN_URL, or out of it",
  example: "cairn move postgres",
  input: {
    to: Schema.Literals(["postgres", "files"]).annotate({ description: "where to: postgres or files" }),
  },
  cli: { positional: ["to"] },
  *run({ to }): OpGen<Pulled> {
    const { journal, local } = yield* CurrentLedger;
    return yield* attempt(async () => {
      if (local === undefined)
        throw new CairnError(
          "INVALID_CONFIG",
          "CAIRN_URL is not set.",
          "Set it to postgres://USER:PASSWORD@HOST/DATABASE.",
        );
      const { store } = journal;
      if (to === "postgres") {
        // The first look at the activity log copies the folder's steps and sessions.
        await store.chains(["activity"]);
        return copyWorkLog(local, store);
      }
      if (store.sharedFolder !== undefined)
        throw new CairnError(
          "CONFLICT",
          `${store.sharedFolder.location} holds another ledger.`,
          "Name a new folder with --dir.",
        );
      await store.copyActivityOut?.();
      return copyWorkLog(store, local);
    });
  },
  text: ({ events, problems }, { to }) => {
    const copied = `Copied ${counted(events, "event")}, with every hash as it was. Nothing was removed.`;
    const refused = problems.map(({ chain, message }) => oneLine(`Refused ${chain}. ${message}`));
    const next =
      to === "postgres" ? "Keep CAIRN_URL set to work there." : "Unset CAIRN_URL to work on the files.";
    return (refused.length > 0 ? [...refused, copied] : [copied, next]).join("\n");
  },
  exitStatus: ({ problems }) => (problems.length === 0 ? 0 : 1),
});
