// Scans a folder, and records how its graph and its findings differ from the last time.
import { isDeepStrictEqual } from "node:util";
import { activities, worktreeKey } from "../../../projections/activity/state.js";
import { changesBetween, isSamePart, withLastGood } from "../../../projections/graph/changes.js";
import { GraphScanned } from "../../../projections/graph/events.js";
import {
  FINDING_VIEWS,
  reconcile,
  standingFindings,
  type TrackedFinding,
} from "../../../projections/graph/findings.js";
import { type Graph, graphOf } from "../../../projections/graph/graph.js";
import { findingsOf } from "../../../projections/graph/judge.js";
import type { FileGraph } from "../../../projections/graph/model.js";
import {
  type Change,
  choices,
  emptyPart,
  fileGraphs,
  keyIn,
  partsOf,
  type Scan,
  scans,
} from "../../../projections/graph/state.js";
import type { Problem } from "../../../projections/graph/views.js";
import { draft } from "../../../projections/kernel/event.js";
import type { Extractor } from "../../extract/extractor.js";
import { fingerprintOf, readSources, type Source } from "../../extract/sources.js";
import type { Point } from "../../replay/filter.js";
import type { Journal } from "../../replay/journal.js";
import type { CallOptions } from "../session.js";
import { commitAll } from "./commit.js";
import { choiceOf, type Target } from "./target.js";

type Sources = ReadonlyMap<string, Source>;
type Parts = ReadonlyMap<string, FileGraph>;

/** A graph, and what stands against it. */
export interface Survey {
  readonly target: Target;
  readonly graph: Graph;
  /** Dismissed ones too. */
  readonly findings: readonly TrackedFinding[];
  readonly problems: readonly Problem[];
}

export interface Differences {
  readonly changes: readonly Change[];
  /** The ids of the nodes before them. */
  readonly previous: ReadonlySet<string>;
  /** The ids of findings. */
  readonly opened: readonly string[];
  readonly closed: readonly string[];
}

export class Recorder {
  readonly #journal: Journal;
  #extractor: Extractor | null = null;
  #recorded: Map<string, FileGraph> | null = null;
  /** What the last scan made of the sources, to tell quickly which files are the same. */
  #seen: Parts = new Map();
  #left: Scan | undefined;

  constructor(journal: Journal) {
    this.#journal = journal;
  }

  /** Pass the sources if they have been read already. */
  async scan(
    target: Target,
    given?: Sources,
    onProgress?: CallOptions["onProgress"],
  ): Promise<Survey & Differences> {
    await this.#journal.requireWritable("activity");
    const sources = given ?? (await readSources(target));
    this.#extractor ??= new (await import("../../extract/extractor.js")).Extractor();
    const extracted = this.#extractor.extract(sources, (done, total) =>
      onProgress?.({ label: "Scanning", done, total }),
    );
    const last = await this.#lastScan(target);
    // Another process may have scanned or erased since this one last did.
    if (this.#recorded === null || !isDeepStrictEqual(last, this.#left)) {
      this.#recorded = await this.#parts(target);
      this.#seen = new Map();
    }
    const recorded = this.#recorded;
    const seen = withLastGood(recorded, extracted);
    const differing = [
      ...[...seen.values()].filter((part) => !isSamePart(part, this.#seen.get(part.file))),
      ...[...recorded.keys()].filter((file) => !seen.has(file)).map(emptyPart),
    ];
    const previous = new Set([...recorded.values()].flatMap(({ nodes }) => nodes.map(({ id }) => id)));
    const changes = await this.#record(target.graph, differing, recorded);
    this.#seen = seen;
    const survey = await this.#judged(target, recorded);
    await this.#conclude(survey, fingerprintFor(target, sources, last), sources.size);
    this.#left = await this.#lastScan(target);
    return { ...survey, changes, previous };
  }

  /** The graph of the sources as they are. The compiler is loaded only if they have changed since the last scan. */
  async current(target: Target, onProgress?: CallOptions["onProgress"]): Promise<Survey> {
    const sources = await readSources(target);
    const last = await this.#lastScan(target);
    if (last?.fingerprint !== fingerprintFor(target, sources, last))
      return this.scan(target, sources, onProgress);
    return this.#judged(target, await this.#parts(target));
  }

  async past(target: Target, at: Point): Promise<Survey> {
    const parts = await this.#parts(target, at);
    const findings = await this.#journal.query(
      FINDING_VIEWS,
      (states) => structuredClone(standingFindings(states, target.graph)),
      at,
    );
    return { target, graph: graphOf(parts.values()), findings, problems: problemsIn(parts) };
  }

  #lastScan({ graph }: Target): Promise<Scan | undefined> {
    return this.#journal.query({ scans }, (states) => states.scans.get(graph));
  }

  #parts({ graph }: Target, at?: Point): Promise<Map<string, FileGraph>> {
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
  ): Promise<Change[]> {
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
    return events.map(({ data }) => data as Change);
  }

  async #judged(target: Target, parts: Parts): Promise<Survey & Pick<Differences, "opened" | "closed">> {
    const graph = graphOf(parts.values());
    const found = findingsOf(graph, target.rules);
    const events = await commitAll(this.#journal, FINDING_VIEWS, (states) =>
      reconcile(states, target.graph, found, { graph, rules: target.rules }),
    );
    const ids = (wanted: string): string[] =>
      events.filter(({ type }) => type === wanted).map(({ data }) => (data as { finding: string }).finding);
    const standing = await this.#journal.query(FINDING_VIEWS, (states) =>
      standingFindings(states, target.graph),
    );
    // An event holds the lines of its own day.
    const evidence = new Map(found.map((finding) => [finding.id, finding.evidence]));
    const findings = standing.map((finding) => ({
      ...finding,
      evidence: evidence.get(finding.id) ?? finding.evidence,
    }));
    return {
      target,
      graph,
      findings,
      problems: problemsIn(parts),
      opened: ids("finding.opened"),
      closed: ids("finding.closed"),
    };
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

function fingerprintFor({ settings }: Target, sources: Sources, last: Scan | undefined): string {
  return fingerprintOf(sources, `${settings} ${last?.erasures ?? 0}`);
}

function problemsIn(parts: Parts): Problem[] {
  return [...parts.values()].flatMap(({ file, problem, nodes }) =>
    problem === null ? [] : [{ file, problem, keepsLastGood: nodes.length > 0 }],
  );
}
