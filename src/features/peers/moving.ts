import { resolve } from "node:path";
import { ChangePlanned } from "../../../projections/context/events.js";
import { QuestionAsked } from "../../../projections/decisions/events.js";
import type { Peer } from "../../../projections/peers/events.js";
import { attempt, CurrentLedger, type OpGen, op, workspace } from "../../operation/context.js";
import { readAgentMemory } from "./agent-memory.js";
import { ImportBatch } from "./batch.js";
import { PeerFolder } from "./folder.js";
import type { MovedIn } from "./import.js";
import { readSnipara } from "./snipara.js";
import { planManifest } from "./snipara-manifest.js";
import { readSnitch } from "./snitch.js";

const READERS = { snipara: readSnipara, "agent-memory": readAgentMemory, snitch: readSnitch };

export const importPeer = op(function* (peer: Peer, path: string | undefined): OpGen<MovedIn> {
  const here = yield* workspace;
  const folder = new PeerFolder(peer, path === undefined ? here.root : resolve(here.cwd, path));
  const batch = new ImportBatch(peer, folder, here, (yield* CurrentLedger).journal);
  yield* attempt(() => READERS[peer](batch));
  const planned = peer === "snipara" ? yield* planManifest(batch) : null;
  if (planned?.isDuplicate === false)
    for (const { type } of [QuestionAsked, ChangePlanned]) batch.count(type);
  folder.requireSomethingRead();
  yield* attempt(() => batch.flush());
  const { types, redactions } = batch;
  const appended = Object.values(types).reduce((sum, count) => sum + count, 0);
  return { appended, types, redactions, leftOut: folder.leftOut(), plan: planned?.id ?? null };
});
