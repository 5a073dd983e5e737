// The exported views as they should be, and how those on disk differ from that.

import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { liveDecisions, unanswered } from "../../../projections/decisions/state.js";
import { PAGE_NAMES, type PageName, pagesOf, unstamped } from "../../../projections/memory/pages.js";
import { isSoundDecision } from "../../../projections/memory/relevance.js";
import { isSound } from "../../../projections/memory/trust.js";
import { OVERVIEW_VIEWS, situationOf } from "../../../projections/overview/situation.js";
import { type Op, type OpGen, op, query, setting, workspace } from "../../operation/context.js";
import { about, type Diagnostic, type Remark, warning } from "../../operation/diagnostics.js";
import type { Workspace } from "../../platform/workspace.js";
import { consult, memoriesWithStatus } from "./knowledge.js";
import { memorySettings } from "./settings.js";

export interface ExportedPage {
  /** Relative to the top of the tree. */
  readonly path: string;
  readonly body: string;
  /** `foreign` is a file that Cairn did not write. */
  readonly state: "current" | "drifted" | "missing" | "foreign";
}

/** The page's body. Null if Cairn did not write the file, and undefined if there is none. */
function onDisk({ root }: Workspace, path: string): string | null | undefined {
  const file = resolve(root, path);
  return existsSync(file) ? unstamped(readFileSync(file, "utf8")) : undefined;
}

const pagePaths = op(function* (here: Workspace): OpGen<(readonly [PageName, string])[]> {
  const { exportFolder } = yield* setting(memorySettings);
  return PAGE_NAMES.map((name) => [name, here.pathInTree(resolve(here.root, exportFolder, name))]);
});

export const pagesHere = op(function* (here: Workspace, workflow?: string): OpGen<ExportedPage[]> {
  const bodies = pagesOf({
    situation: yield* query(OVERVIEW_VIEWS, (states) => situationOf(states, { ...here.place, workflow })),
    memories: (yield* memoriesWithStatus(here, ["approved"])).filter(
      (found) => found.scope === "project" && isSound(found),
    ),
    ...(yield* consult((knowledge) => ({
      decisions: liveDecisions(knowledge.decisionIndex).filter(
        (decision) => decision.status === "approved" && isSoundDecision(knowledge, decision),
      ),
      questions: unanswered(knowledge.decisionIndex),
    }))),
  });
  return (yield* pagePaths(here)).map(([name, path]) => {
    const [found, body] = [onDisk(here, path), bodies[name]];
    if (found === undefined) return { path, body, state: "missing" };
    return { path, body, state: found === null ? "foreign" : found === body ? "current" : "drifted" };
  });
});

export function describeDrift({ path, state }: Pick<ExportedPage, "path" | "state">): string {
  const problems = {
    current: "is current",
    drifted: "differs from the record",
    missing: "is missing",
    foreign: "was not written by Cairn",
  };
  return `${path} ${problems[state]}.`;
}

/** For `doctor`: warns of each view that `memory export` would change, unless none was ever exported. */
export function examine(): Op<Diagnostic[]> {
  const drift = op(function* (): OpGen<Remark[]> {
    const here = yield* workspace;
    if (!(yield* pagePaths(here)).some(([, path]) => typeof onDisk(here, path) === "string")) return [];
    const drifted = (yield* pagesHere(here)).filter(({ state }) => state !== "current");
    return drifted.map((page) => warning(describeDrift(page), "cairn memory export"));
  })();
  return about("memory", drift);
}
