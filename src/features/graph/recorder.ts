// Scans a folder, and records how its graph and its findings differ from the last time.
import { isDeepStrictEqual } from "node:util";
import { activities, worktreeKey } from "../../../projections/activity/state.js";
import { changesBetween, isSamePart, withLastGood } from "../../../projections/graph/changes.js";
import { GraphScanned } from "../../../projections/graph/events.js";
import { currentFindings, FINDING_VIEWS } from "../../../projections/graph/findings.js";
import type { FileGraph, Parts } from "../../../projections/graph/model.js";
import {
  choices,
  emptyPart,
  fileGraphs,
  type GraphChange,
  type GraphScan,
  keyIn,
  partsOf,
  scans,
} from "../../../projections/graph/state.js";
import { draft } from "../../../projections/kernel/event.js";
import type { Point } from "../../engine/replay/filter.js";
import type { Journal } from "../../engine/replay/journal.js";
import type { CallOptions } from "../../operation/context.js";
import { commitAll } from "./commit.js";
import type { Extractor } from "./extract/extractor.js";
import { fingerprintOf, readAll, type SourceFile, type Stamp, stampOf } from "./extract/sources.js";
import { applyRules, type Chart, chartOf, type Survey, type Verdicts } from "./judged.js";
import { choiceOf, type ScanTarget } from "./target.js";

type Sources = ReadonlyMap<string, SourceFile>;

export interface Differences extends Verdicts {
  readonly changes: readonly GraphChange[];
  /** The graph before them. */
  readonly before: Parts;
}

export class GraphRecorder {
  readonly #journal: Journal;
  readonly #onProgress: CallOptions["onProgress"];
  #extractor: Extractor | null = null;
  #recorded: Map<string, FileGraph> | null = null;
  /** What the last scan made of the sources, to tell quickly which files are the same. */
  #seen: Parts = new Map();
  #left: GraphScan | undefined;

  constructor(journal: Journal, onProgress?: CallOptions["onProgress"]) {
    this.#journal = journal;
    this.#onProgress = onProgress;
  }

  /** Reads the code, whatever the log says of it. Pass the sources if they have been read already. */
  async scan(target: ScanTarget, given?: Sources): Promise<Survey & Differences> {
    await this.#journal.requireWritable("activity");
    const sources = given ?? (await readAll(target, (await import("./extract/read-source.js")).readSource));
    this.#extractor ??= new (await import("./extract/extractor.js")).Extractor();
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
    const survey = await applyRules(this.#journal, chartOf(target, recorded));
    await this.#conclude(survey, fingerprintFor(target, sources, last), sources.size);
    this.#left = await this.#lastScan(target);
    return { ...survey, changes, before };
  }

  /** As `scan`, but it loads the compiler only if the sources have changed. */
  async refresh(target: ScanTarget): Promise<Survey & Differences> {
    const standing = await this.#unchanged(target);
    if (standing === null) return this.scan(target);
    const survey = await applyRules(this.#journal, chartOf(target, standing.parts));
    await this.#conclude(survey, standing.fingerprint, standing.files);
    return { ...survey, changes: [], before: standing.parts };
  }

  /** The graph of the sources as they are, or as it was recorded at a point. */
  async chart(target: ScanTarget, at?: Point): Promise<Chart | Survey> {
    const parts = at === undefined ? (await this.#unchanged(target))?.parts : await this.#parts(target, at);
    return parts === undefined ? this.scan(target) : chartOf(target, parts);
  }

  /** The same, with its findings. On a large graph, they are half of the work. */
  async survey(target: ScanTarget, at?: Point): Promise<Survey> {
    const chart = await this.chart(target, at);
    if ("findings" in chart) return chart;
    if (at === undefined) return applyRules(this.#journal, chart);
    const findings = await this.#journal.query(
      FINDING_VIEWS,
      (states) => structuredClone(currentFindings(states, target.graph)),
      at,
    );
    return { ...chart, findings };
  }

  /** Null unless the last scan was of these very sources. */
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
    if (this.#recorded === null || !isDeepStrictEqual(last, this.#left)) {
      this.#recorded = await this.#parts(target);
      this.#seen = new Map();
      this.#left = last;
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
      parts.flatMap((part) =>
        changesBetween(graph, states.fileGraphs.get(keyIn(graph, part.file)) ?? emptyPart(part.file), part),
      ),
    );
    await this.#journal.query({ fileGraphs }, (states) => {
      for (const { file } of parts) {
        const part = states.fileGraphs.get(keyIn(graph, file));
        if (part === undefined) recorded.delete(file);
        else recorded.set(file, part);
      }
    });
    return events.map(({ data }) => data as GraphChange);
  }

  async #conclude({ target, problems }: Survey, fingerprint: string, files: number): Promise<void> {
    const { graph, here } = target;
    const { worktree } = here;
    // Whatever is scanned first is what questions and `status` are about, until another folder is chosen.
    await commitAll(this.#journal, { choices }, (states) =>
      states.choices.get(worktree) ? [] : [choiceOf(target)],
    );
    await this.#journal.transact({ scans, activities }, (states) => {
      const last = states.scans.get(graph);
      const lastEditAt = states.activities.get(worktreeKey(worktree))?.lastEditAt ?? "";
      if (last?.fingerprint === fingerprint && last.at >= lastEditAt) return [];
      return [draft(GraphScanned, { graph, fingerprint, files, problems: problems.length })];
    });
  }
}

function fingerprintFor(
  { settings }: ScanTarget,
  sources: ReadonlyMap<string, Stamp>,
  last: GraphScan | undefined,
): string {
  return fingerprintOf(sources, `${settings} ${last?.erasures ?? 0}`);
}
