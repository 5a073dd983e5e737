// Scans a folder, and records how its graph and its findings differ from the last time.

import { isDeepStrictEqual } from "node:util";
import { activities } from "../../../projections/activity/state.js";
import { isSamePart, recordParts, recordScan, withLastGood } from "../../../projections/graph/changes.js";
import {
  currentFindings,
  FINDING_VIEWS,
  reconcile,
  type TrackedFinding,
} from "../../../projections/graph/findings.js";
import { type Graph, graphOf } from "../../../projections/graph/graph.js";
import { findingsOf } from "../../../projections/graph/judge.js";
import type { FileGraph, Parts } from "../../../projections/graph/model.js";
import {
  choices,
  chooseIfFirst,
  emptyPart,
  fileGraphs,
  type GraphChange,
  type GraphScan,
  keyIn,
  partsOf,
  scans,
} from "../../../projections/graph/state.js";
import type { ParseProblem } from "../../../projections/graph/views.js";
import type { Point } from "../../engine/replay/filter.js";
import type { Journal } from "../../engine/replay/journal.js";
import type { CallOptions } from "../../operation/context.js";
import { commitAll } from "./commit.js";
import type { GraphDifferences } from "./differences.js";
import type { Extractor } from "./extract/extractor.js";
import { fingerprintOf, readAll, type SourceFile, type Stamp, stampOf } from "./extract/sources.js";
import { choiceOf, type ScanTarget } from "./target.js";

type Sources = ReadonlyMap<string, SourceFile>;

/** A folder's graph, and the files that did not parse. */
export interface LoadedGraph {
  readonly target: ScanTarget;
  readonly graph: Graph;
  readonly problems: readonly ParseProblem[];
}

export interface JudgedGraph extends LoadedGraph {
  /** Dismissed ones too. */
  readonly findings: readonly TrackedFinding[];
}

export interface ScanResult extends JudgedGraph, Pick<GraphDifferences, "opened" | "closed"> {
  readonly changes: readonly GraphChange[];
  /** The graph before these changes. */
  readonly before: Parts;
}

export class GraphRecorder {
  readonly #journal: Journal;
  readonly #onProgress: CallOptions["onProgress"];
  #extractor: Extractor | null = null;
  #recorded: Map<string, FileGraph> | null = null;
  /** The last scan's result, to find unchanged files quickly. */
  #seen: Parts = new Map();
  #lastSeenScan: GraphScan | undefined;

  constructor(journal: Journal, onProgress?: CallOptions["onProgress"]) {
    this.#journal = journal;
    this.#onProgress = onProgress;
  }

  /** Always parses the code. Pass the sources if they have been read already. */
  async scan(target: ScanTarget, given?: Sources): Promise<ScanResult> {
    await this.#journal.requireWritable("activity");
    const { Extractor, readSource } = await import("./extract/extractor.js");
    const sources = given ?? (await readAll(target, readSource));
    this.#extractor ??= new Extractor();
    const extracted = this.#extractor.extract(sources, (done, total) =>
      this.#onProgress?.({ label: "Scanning", done, total }),
    );
    const { recorded, last } = await this.#catchUp(target);
    const seen = withLastGood(recorded, extracted);
    const differing = [
      ...[...seen.values()].filter((part) => !isSamePart(part, this.#seen.get(part.file))),
      ...[...recorded.keys()].filter((file) => !seen.has(file)).map(emptyPart),
    ];
    const before = new Map(recorded);
    const changes = await this.#record(target.graph, differing, recorded);
    this.#seen = seen;
    const judged = await applyRules(this.#journal, loadedFrom(target, recorded));
    await this.#conclude(judged, fingerprintFor(target, sources, last), sources.size);
    this.#lastSeenScan = await this.#lastScan(target);
    return { ...judged, changes, before };
  }

  /** As `scan`, but it loads the compiler only if the sources have changed. */
  async refresh(target: ScanTarget): Promise<ScanResult> {
    const unchanged = await this.#unchanged(target);
    if (unchanged === null) return this.scan(target);
    const judged = await applyRules(this.#journal, loadedFrom(target, unchanged.parts));
    await this.#conclude(judged, unchanged.fingerprint, unchanged.files);
    return { ...judged, changes: [], before: unchanged.parts };
  }

  /** The graph of the sources as they are, or as it was recorded at a point. */
  async load(target: ScanTarget, at?: Point): Promise<LoadedGraph | JudgedGraph> {
    const parts = at === undefined ? (await this.#unchanged(target))?.parts : await this.#parts(target, at);
    return parts === undefined ? this.scan(target) : loadedFrom(target, parts);
  }

  /** As `load`, with the findings. On a large graph they double the work. */
  async judge(target: ScanTarget, at?: Point): Promise<JudgedGraph> {
    const loaded = await this.load(target, at);
    if ("findings" in loaded) return loaded;
    if (at === undefined) return applyRules(this.#journal, loaded);
    const findings = await this.#journal.query(
      FINDING_VIEWS,
      (states) => structuredClone(currentFindings(states, target.graph)),
      at,
    );
    return { ...loaded, findings };
  }

  /** Null unless the last scan had exactly these sources. */
  async #unchanged(target: ScanTarget): Promise<{ parts: Parts; fingerprint: string; files: number } | null> {
    const [stamps, { recorded, last }] = await Promise.all([readAll(target, stampOf), this.#catchUp(target)]);
    const fingerprint = fingerprintFor(target, stamps, last);
    return last?.fingerprint === fingerprint ? { parts: recorded, fingerprint, files: stamps.size } : null;
  }

  /** Another process may have scanned or erased since this one last looked. */
  async #catchUp(
    target: ScanTarget,
  ): Promise<{ recorded: Map<string, FileGraph>; last: GraphScan | undefined }> {
    const last = await this.#lastScan(target);
    if (this.#recorded === null || !isDeepStrictEqual(last, this.#lastSeenScan)) {
      this.#recorded = await this.#parts(target);
      this.#seen = new Map();
      this.#lastSeenScan = last;
    }
    return { recorded: this.#recorded, last };
  }

  #lastScan({ graph }: ScanTarget): Promise<GraphScan | undefined> {
    return this.#journal.query({ scans }, (states) => states.scans.get(graph));
  }

  #parts({ graph }: ScanTarget, at?: Point): Promise<Map<string, FileGraph>> {
    return this.#journal.entities(
      fileGraphs,
      (rows) => new Map(partsOf(graph, rows).map((part) => [part.file, part])),
      at,
    );
  }

  async #record(
    graph: string,
    parts: readonly FileGraph[],
    recorded: Map<string, FileGraph>,
  ): Promise<GraphChange[]> {
    const events = await commitAll(this.#journal, { fileGraphs }, (states) =>
      recordParts(states, graph, parts),
    );
    await this.#journal.query({ fileGraphs }, (states) => {
      for (const { file } of parts) {
        const part = states.fileGraphs.get(keyIn(graph, file));
        if (part === undefined) recorded.delete(file);
        else recorded.set(file, part);
      }
    });
    return events.filter(({ type }) => type === "graph.changed").map(({ data }) => data as GraphChange);
  }

  async #conclude({ target, problems }: JudgedGraph, fingerprint: string, files: number): Promise<void> {
    const { graph, here } = target;

    await commitAll(this.#journal, { choices }, (states) => chooseIfFirst(states, choiceOf(target)));
    const scan = { graph, fingerprint, files, problems: problems.length };
    await this.#journal.transact({ scans, activities }, (states) => recordScan(states, here.worktree, scan));
  }
}

function fingerprintFor(
  { settings }: ScanTarget,
  sources: ReadonlyMap<string, Stamp>,
  last: GraphScan | undefined,
): string {
  return fingerprintOf(sources, `${settings} ${last?.erasures ?? 0}`);
}

/** Applies the rules to a graph, and records the findings that open and close. */
async function applyRules(
  journal: Journal,
  loaded: LoadedGraph,
): Promise<Omit<ScanResult, "changes" | "before">> {
  const { target, graph } = loaded;
  const found = findingsOf(graph, target.rules);
  const events = await commitAll(journal, FINDING_VIEWS, (states) =>
    reconcile(states, target.graph, found, graph, target.rules),
  );
  const ids = (wanted: string): string[] =>
    events.filter(({ type }) => type === wanted).map(({ data }) => (data as { finding: string }).finding);
  const current = await journal.query(FINDING_VIEWS, (states) => currentFindings(states, target.graph));
  // The line numbers in a recorded finding may be out of date.
  const evidence = new Map(found.map((finding) => [finding.id, finding.evidence]));
  return {
    ...loaded,
    findings: current.map((one) => ({ ...one, evidence: evidence.get(one.id) ?? one.evidence })),
    opened: ids("finding.opened"),
    closed: ids("finding.closed"),
  };
}

function loadedFrom(target: ScanTarget, parts: Parts): LoadedGraph {
  const problems = [...parts.values()].flatMap(({ file, problem, nodes }) =>
    problem === null ? [] : [{ file, problem, keepsLastGood: nodes.length > 0 }],
  );
  return { target, graph: graphOf(parts.values()), problems };
}
