// Makes the plan for a change to a declared document, or to the manifest.

import { structuredPatch } from "diff";
import { type JudgedChange, judgedChange, proposeChange } from "../../../projections/context/decide.js";
import { MANIFEST_EXAMPLE, ManifestSetting, manifestOf } from "../../../projections/context/manifest.js";
import { changeId, contextIndex, type DocumentChange } from "../../../projections/context/state.js";
import { decisionIndex } from "../../../projections/decisions/state.js";
import { secretIn } from "../../../projections/kernel/redaction/secret-in.js";
import { decodeOrRefuse } from "../../../projections/shared/schema.js";
import { CONFIG_FILE } from "../../engine/locate.js";
import { sha256Hex } from "../../engine/log/digest.js";
import { canonical } from "../../engine/log/json.js";
import {
  CurrentLedger,
  fail,
  type Op,
  type OpGen,
  op,
  query,
  setting,
  transact,
  withJournal,
} from "../../operation/context.js";
import { JsonDocument } from "../../platform/json-document.js";
import { MEBIBYTE, markOf, readTextAsSaved } from "../../platform/text-file.js";
import type { Workspace } from "../../platform/workspace.js";
import { offerInPerson } from "../decisions/questions.js";
import { realPathInTree } from "./files.js";
import { manifestSetting } from "./manifest.js";

export interface Planned {
  /** The start of the plan's hash. */
  readonly id: string;
  readonly change: JudgedChange;
  readonly diff: readonly string[];
  readonly isDuplicate: boolean;
}

const MAX_BYTES = MEBIBYTE;
const MAX_EDITS = 2000;

/** The file exactly as it is on disk. Null if there is none. */
export function contentAt(here: Workspace, path: string): string | null {
  return readTextAsSaved(realPathInTree(here, path), "INVALID_INPUT");
}

export function hashOfChange(change: Pick<DocumentChange, "path" | "manifest" | "base" | "blob">): string {
  return sha256Hex(canonical([change.path, change.manifest, change.base, change.blob]));
}

/** A file that is nearly all new is shown whole, since its shortest difference takes too long to find. */
export function diffOf(before: string | null, after: string): string[] {
  const options = { context: 0, stripTrailingCr: true, maxEditLength: MAX_EDITS };
  const hunks = structuredPatch("", "", before ?? "", after, "", "", options)?.hunks;
  const lines = hunks?.flatMap((hunk) => hunk.lines.filter((line) => !line.startsWith("\\")));
  return lines ?? ["- (all that it held)", ...after.split("\n").map((line) => `+${line}`)];
}

export function changeNamed(id: string): Op<JudgedChange | null> {
  return query({ contextIndex, decisionIndex }, (states) => judgedChange(states, id));
}

/** The text of cairn.json with this manifest in it, and all else as it was. */
export function configWith(here: Workspace, section: unknown): string {
  const hint = `Write it as ${MANIFEST_EXAMPLE}.`;
  manifestOf(
    decodeOrRefuse(ManifestSetting, section, { code: "INVALID_CONFIG", subject: "The manifest", hint }),
  );
  const before = contentAt(here, CONFIG_FILE) ?? "";
  const mark = markOf(before);
  const without = new JsonDocument(CONFIG_FILE, before.slice(mark.length));
  if (without.get(["context"]) !== undefined) without.remove(["context"]);
  const config = new JsonDocument(CONFIG_FILE, without.text);
  config.add(["context"], section);
  return mark + config.text;
}

export const planChange = op(function* (
  here: Workspace,
  { path, content, summary }: { readonly path: string; readonly content: string; readonly summary: string },
  asksOnce: boolean = false,
): OpGen<Planned> {
  if (Buffer.byteLength(content) > MAX_BYTES)
    return yield* fail("TOO_LARGE", "A document holds at most 1 MiB.", "Split it.");
  const before = contentAt(here, path);
  const diff = diffOf(before, content);
  if (before === content) {
    const hint = "Give other content, or leave it as it is.";
    return yield* fail("INVALID_TRANSITION", `${path} already has that content.`, hint);
  }
  const secret = secretIn(content, (yield* CurrentLedger).journal.author.surroundings.secrets);
  if (secret !== null) {
    const problem = `Line ${secret.line} of the new ${path} looks like a ${secret.kind}. Nothing was planned.`;
    return yield* fail("SECRET_FOUND", problem, "Remove it.");
  }
  // A plan for cairn.json must work while the manifest is broken. Its `base` hash covers the manifest anyway.
  const manifest = path === CONFIG_FILE ? null : ((yield* setting(manifestSetting))?.hash ?? null);
  const facts = { manifest, base: before === null ? null : sha256Hex(before), blob: sha256Hex(content) };
  const hash = hashOfChange({ path, ...facts });
  const id = changeId(hash);
  if (!asksOnce || (yield* changeNamed(id)) === null)
    yield* withJournal((journal) => journal.putBlob(Buffer.from(content)));

  const { events } = yield* transact({ contextIndex, decisionIndex }, (states, moment) =>
    proposeChange(states, { hash, ...facts, path, summary }, { diff, asksOnce }, moment),
  );
  yield* offerInPerson(((yield* changeNamed(id)) as JudgedChange).question);
  return { id, change: (yield* changeNamed(id)) as JudgedChange, diff, isDuplicate: events.length === 0 };
});
