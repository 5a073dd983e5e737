import { counted } from "../../../projections/kernel/text.js";
import { stemOf } from "../../../projections/shared/paths.js";
import { board } from "../../../projections/team/board.js";
import { FilesClaimed } from "../../../projections/team/events.js";
import {
  type FileClaim,
  fileClaims,
  liveClaims,
  overlapsAmong,
  releaseFiles,
} from "../../../projections/team/files.js";
import { secondsAfter } from "../../../projections/team/leases.js";
import { claimLine, overlapLine } from "../../../projections/team/views.js";
import type { Point } from "../../engine/replay/filter.js";
import { timeAt } from "../../operation/clock.js";
import {
  fail,
  type Op,
  type OpGen,
  query,
  record,
  setting,
  transact,
  workspace,
} from "../../operation/context.js";
import * as fields from "../../operation/fields.js";

import { defineOperation } from "../../operation/operation.js";
import { type Recorded, recorded, withRedactions } from "../../operation/recorded.js";
import { taskSettings } from "./settings.js";

export interface FileClaims {
  readonly claims: readonly FileClaim[];
  /** One for each overlap with another actor's claim. */
  readonly warnings: readonly string[];
}

const cli = { positional: ["files"] };

function claimsWhere(isWanted: (claim: FileClaim) => boolean, at?: Point): Op<FileClaims> {
  return query(
    { board, fileClaims },
    (states) => {
      const live = liveClaims(states, timeAt(at));
      const overlaps = overlapsAmong(live).filter(({ one, other }) => isWanted(one) || isWanted(other));
      return { claims: live.filter(isWanted), warnings: overlaps.map(overlapLine) };
    },
    at,
  );
}

function claimsText({ claims, warnings }: FileClaims): string {
  return [...claims.map(claimLine), ...warnings.map((warning) => `Warning: ${warning}`)].join("\n");
}

export const claim = defineOperation({
  name: "file claim",
  description: "Say which files or folders you mean to change. Others are warned, and nobody is stopped",
  example: 'cairn file claim src/parser --reason "Rewriting the lexer"',
  mcp: true,
  input: {
    files: fields.list("a file or a folder"),
    reason: fields.optionalText("what for"),
    lease: fields.seconds("for this many seconds (default: 3600)"),
  },
  cli,
  *run(input): OpGen<Recorded & FileClaims> {
    const here = yield* workspace;
    const files = (input.files ?? []).map((path) => stemOf(here.pathInTree(path)));
    if (files.length === 0)
      return yield* fail("INVALID_INPUT", "No file was named.", "For example: cairn file claim src/parser");
    const expiresAt = secondsAfter(timeAt(), input.lease ?? (yield* setting(taskSettings)).lease);
    const { event, redactions } = yield* record(FilesClaimed, {
      files,
      reason: input.reason ?? null,
      expiresAt,
    });
    const paths = new Set(event.data.files);
    const made = yield* claimsWhere(
      ({ actor, path, task }) => actor === event.actor && task === null && paths.has(path),
    );
    return { id: event.id, redactions, ...made };
  },
  text: (claimed) => withRedactions(claimed, claimsText(claimed)),
});

export const release = defineOperation({
  name: "file release",
  description: "Give up your claims on files",
  example: "cairn file release src/parser",
  mcp: true,
  input: { files: fields.list("a file, or a folder with the claims inside it (default: all of yours)") },
  cli,
  *run(input): OpGen<Recorded & { readonly files: readonly string[] }> {
    const here = yield* workspace;
    const typed = input.files?.length ? input.files.map((path) => stemOf(here.pathInTree(path))) : ["."];
    const written = yield* transact({ fileClaims }, (states, moment) =>
      releaseFiles(states.fileClaims, typed, moment),
    );
    return { ...recorded(written), files: written.result };
  },
  text: ({ files }) => `Released ${counted(files.length, "claim")}.`,
});

export const list = defineOperation({
  name: "file list",
  description: "List who has claimed which files, and where claims overlap",
  example: "cairn file list",
  mcp: true,
  isReadOnly: true,
  input: { at: fields.at },
  run: (input): Op<FileClaims> => claimsWhere(() => true, input.at),
  text: (listed) => claimsText(listed) || "No file is claimed.",
});
