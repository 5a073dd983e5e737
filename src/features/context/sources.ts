import { type Document, libraryProblems } from "../../../projections/context/documents.js";
import { type Drift, driftOf } from "../../../projections/context/drift.js";
import { SnapshotTaken } from "../../../projections/context/events.js";
import { contextIndex, lastSnapshot } from "../../../projections/context/state.js";
import { counted, oneLine } from "../../../projections/kernel/text.js";
import { sheet } from "../../../projections/shared/rendering.js";
import { timeAt } from "../../operation/clock.js";
import { attempt, fail, type OpGen, op, query, record, setting, workspace } from "../../operation/context.js";
import { defineOperation } from "../../operation/operation.js";
import type { Recorded } from "../../operation/recorded.js";
import type { Workspace } from "../../platform/workspace.js";
import { observationOf, readLibrary, requireLibrary } from "./library.js";
import { manifestSetting } from "./manifest.js";

export interface Validated {
  readonly ok: boolean;
  /** Its hash. */
  readonly manifest: string;
  readonly documents: number;
  readonly problems: readonly string[];
}

export const validate = defineOperation({
  name: "context validate",
  description: "Check the manifest in cairn.json, and that its documents can be read",
  example: "cairn context validate",
  input: {},
  *run(): OpGen<Validated> {
    const here = yield* workspace;
    const { manifest, library } = yield* attempt(() => requireLibrary(here));
    const problems = libraryProblems(library);
    const documents = library.documents.length;
    return { ok: problems.length === 0, manifest: manifest.hash, documents, problems };
  },
  text: ({ ok, documents, problems }) => {
    const state = `${ok ? "valid" : "not met"}: ${counted(documents, "document")}`;
    return sheet(`The manifest is ${state}.`, { Problem: problems });
  },
  exitStatus: ({ ok }) => (ok ? 0 : 1),
});

export const snapshot = defineOperation({
  name: "context snapshot",
  description: "Record the hash of each declared document, as the state to compare with",
  example: "cairn context snapshot",
  input: {},
  *run(): OpGen<Recorded & Omit<Validated, "ok" | "problems">> {
    const here = yield* workspace;
    const { manifest, library } = yield* attempt(() => requireLibrary(here));
    const [problem] = libraryProblems(library);
    if (problem !== undefined)
      return yield* fail("GATE_REFUSED", oneLine(problem), "See all: cairn context validate");
    const { files } = observationOf(manifest, library);
    const bytes = library.documents.reduce((sum, { text }) => sum + Buffer.byteLength(text), 0);
    const data = { worktree: here.worktree, manifest: manifest.hash, bytes, files };
    const { event, redactions } = yield* record(SnapshotTaken, data);
    return { id: event.id, redactions, manifest: manifest.hash, documents: files.length };
  },
  text: ({ id, documents }) => `Snapshot ${id} holds ${counted(documents, "document")}.`,
});

/** The declared documents and their drift. With no manifest, there are no documents and no `problems`. */
export const survey = op(function* (
  here: Workspace,
): OpGen<{ documents: readonly Document[]; drift: Drift; problems: string[] }> {
  const manifest = yield* setting(manifestSetting);
  const library = manifest && (yield* attempt(() => readLibrary(here, manifest)));
  const last = yield* query({ contextIndex }, (states) => lastSnapshot(states.contextIndex, here.worktree));
  const drift = driftOf(manifest && library && observationOf(manifest, library), last, timeAt());
  const problems = library === null ? [] : [...drift.drifted, ...drift.unknown];
  return { documents: library?.documents ?? [], drift, problems };
});

const STATES = { in_sync: "is in sync", drifted: "has drifted", unknown: "is in an unknown state" };

export const drift = defineOperation({
  name: "context drift",
  description:
    "Say whether the documents are in sync with the last snapshot, have drifted, or cannot be known",
  example: "cairn context drift",
  input: {},
  *run(): OpGen<Drift> {
    return (yield* survey(yield* workspace)).drift;
  },
  text: ({ state, drifted, unknown }) =>
    sheet(`The context ${STATES[state]}.`, { Drifted: drifted, Unknown: unknown }),
  exitStatus: ({ state }) => (state === "in_sync" ? 0 : 1),
});
