// Makes the plan for a change to a declared document, or to the manifest.

import { structuredPatch } from "diff";
import * as Effect from "effect/Effect";
import { ChangePlanned } from "../../../projections/context/events.js";
import { MANIFEST_EXAMPLE, ManifestSetting, manifestOf } from "../../../projections/context/manifest.js";
import { type Change, changeId, changes, contextIndex } from "../../../projections/context/state.js";
import { docket, questions } from "../../../projections/decisions/state.js";
import { CairnError } from "../../../projections/kernel/errors.js";
import { secretIn } from "../../../projections/kernel/redaction/secret-in.js";
import { decodeOrRefuse } from "../../../projections/kernel/schema.js";
import { clip } from "../../../projections/kernel/text.js";
import { type Approval, approvalOf } from "../../../projections/shared/approvals.js";
import { CONFIG_FILE } from "../../engine/locate.js";
import { sha256Hex } from "../../engine/log/digest.js";
import { canonical } from "../../engine/log/json.js";
import {
  attempt,
  query,
  record,
  Session,
  type Steps,
  type Task,
  withJournal,
} from "../../operation/context.js";
import { JsonDocument } from "../../platform/json-document.js";
import { MEBIBYTE, markOf, readTextAsSaved } from "../../platform/text-file.js";
import type { Workspace } from "../../platform/workspace.js";
import { askApproval } from "./approval.js";
import { placeOf } from "./files.js";
import { findManifest } from "./manifest.js";

/** `approvedIn` is the event that holds the answer. */
export type JudgedChange = Change & { readonly approval: Approval; readonly approvedIn: string | null };

export interface Planned {
  /** The start of its hash. */
  readonly id: string;
  readonly change: JudgedChange;
  readonly diff: readonly string[];
  readonly isDuplicate: boolean;
}

const MOST_LINES_ASKED = 60;
const LARGEST_BYTES = MEBIBYTE;
const MOST_EDITS = 2000;

/** Exactly as it is on disk. Null if there is no such file. */
export function contentAt(here: Workspace, path: string): string | null {
  return readTextAsSaved(placeOf(here, path), "INVALID_INPUT");
}

export function hashOfChange(change: Pick<Change, "path" | "manifest" | "base" | "blob">): string {
  return sha256Hex(canonical([change.path, change.manifest, change.base, change.blob]));
}

/** A file that is nearly all new is shown whole, since its shortest difference takes too long to find. */
export function diffOf(before: string | null, after: string): string[] {
  const options = { context: 0, stripTrailingCr: true, maxEditLength: MOST_EDITS };
  const hunks = structuredPatch("", "", before ?? "", after, "", "", options)?.hunks;
  const lines = hunks?.flatMap((hunk) => hunk.lines.filter((line) => !line.startsWith("\\")));
  return lines ?? ["- (all that it held)", ...after.split("\n").map((line) => `+${line}`)];
}

export function changeNamed(id: string): Task<JudgedChange | null> {
  return query({ contextIndex, docket }, (states) => {
    const change = changes.get(states.contextIndex, changeId(id.toLowerCase()));
    if (!change?.hash.startsWith(id.toLowerCase())) return null;
    const question = questions.get(states.docket, change.question);
    return { ...change, approval: approvalOf(question), approvedIn: question?.resolution?.id ?? null };
  });
}

/** The text of cairn.json with this manifest in it, and all else as it was. */
export function configWith(here: Workspace, section: unknown): string {
  const refusal = {
    code: "INVALID_CONFIG",
    subject: "The manifest",
    hint: `Write it as ${MANIFEST_EXAMPLE}.`,
  } as const;
  manifestOf(decodeOrRefuse(ManifestSetting, section, refusal));
  const before = contentAt(here, CONFIG_FILE) ?? "";
  const mark = markOf(before);
  const without = new JsonDocument(CONFIG_FILE, before.slice(mark.length));
  if (without.get(["context"]) !== undefined) without.remove(["context"]);
  const config = new JsonDocument(CONFIG_FILE, without.text);
  config.add(["context"], section);
  return mark + config.text;
}

/** The same plan again is the same plan, and is asked for anew once it is denied or applied, unless it `asksOnce`. */
export const planChange = Effect.fnUntraced(function* (
  here: Workspace,
  { path, content, summary }: { readonly path: string; readonly content: string; readonly summary: string },
  asksOnce = false,
): Steps<Planned> {
  if (Buffer.byteLength(content) > LARGEST_BYTES)
    return yield* Effect.fail(new CairnError("TOO_LARGE", "A document holds at most 1 MiB.", "Split it."));
  const before = contentAt(here, path);
  const diff = diffOf(before, content);
  if (before === content)
    return yield* Effect.fail(
      new CairnError(
        "INVALID_TRANSITION",
        `${path} holds that already.`,
        "Give other content, or leave it as it is.",
      ),
    );
  const secret = secretIn(content, (yield* Session).journal.author.surroundings.secrets);
  if (secret !== null) {
    const problem = `Line ${secret.line} of the new ${path} looks like a ${secret.kind}. Nothing was planned.`;
    return yield* Effect.fail(new CairnError("SECRET_FOUND", problem, "Remove it."));
  }
  // A broken manifest must not stand in the way of the plan that mends it. The file's own hash covers it.
  const manifest = path === CONFIG_FILE ? null : ((yield* attempt(() => findManifest(here)))?.hash ?? null);
  const facts = { manifest, base: before === null ? null : sha256Hex(before), blob: sha256Hex(content) };
  const hash = hashOfChange({ path, ...facts });
  const id = changeId(hash);
  const known = yield* changeNamed(id);
  if (known !== null && asksOnce) return { id, change: known, diff, isDuplicate: true };
  yield* withJournal((journal) => journal.putBlob(Buffer.from(content)));
  if (known?.receipt === null && !known.isErased && known.approval !== "denied")
    return { id, change: known, diff, isDuplicate: true };

  const shown = diff.slice(0, MOST_LINES_ASKED).map((line) => clip(line, 200));
  const question = yield* askApproval(`Apply plan ${id} to ${path}: ${summary}?`, [
    ...shown,
    `All of it: cairn context apply ${id} --dry-run`,
  ]);

  yield* record(ChangePlanned, { hash, ...facts, question, path, summary });
  return { id, change: (yield* changeNamed(id)) as JudgedChange, diff, isDuplicate: false };
});
