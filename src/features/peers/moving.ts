import { resolve } from "node:path";
import { ChangePlanned } from "../../../projections/context/events.js";
import { QuestionAsked } from "../../../projections/decisions/events.js";
import type { Peer } from "../../../projections/peers/events.js";
import { attempt, op, Session, type Steps, workspace } from "../../operation/context.js";
import { readAgentMemory } from "./agent-memory.js";
import { Cargo } from "./cargo.js";
import { Folder } from "./folder.js";
import type { MovedIn } from "./import.js";
import { readSnipara } from "./snipara.js";
import { planManifest } from "./snipara-manifest.js";
import { readSnitch } from "./snitch.js";

const READERS = { snipara: readSnipara, "agent-memory": readAgentMemory, snitch: readSnitch };

export const moveIn = op(function* (peer: Peer, path: string | undefined): Steps<MovedIn> {
  const here = yield* workspace;
  const folder = new Folder(peer, path === undefined ? here.root : resolve(here.cwd, path));
  const cargo = new Cargo(peer, folder, here, (yield* Session).journal);
  yield* attempt(() => READERS[peer](cargo));
  const planned = peer === "snipara" ? yield* planManifest(cargo) : null;
  if (planned?.isDuplicate === false)
    for (const { type } of [QuestionAsked, ChangePlanned]) cargo.count(type);
  folder.requireSomethingRead();
  yield* attempt(() => cargo.flush());
  const { types, redactions } = cargo;
  const appended = Object.values(types).reduce((sum, count) => sum + count, 0);
  return { appended, types, redactions, leftOut: folder.leftOut(), plan: planned?.id ?? null };
});
