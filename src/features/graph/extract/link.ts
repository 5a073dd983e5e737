// Joins the facts of all files into the graph. Each node and edge goes to the file where it appears.

import {
  edgeKey,
  type FileGraph,
  type Flow,
  fileId,
  nodeKind,
  nodeName,
  type StoredEdge,
  type StoredNode,
  type Trait,
} from "../../../../projections/graph/model.js";
import { append, compareText, distinct } from "../../../../projections/kernel/lists.js";
import { Redactor } from "../../../../projections/kernel/redaction/redact.js";
import { mayHoldSecret } from "../../../../projections/kernel/redaction/rules.js";
import { clip } from "../../../../projections/kernel/text.js";
import { type Facts, type FoundNode, type Link, plain } from "./facts.js";
import { Guesses } from "./guesses.js";
import { endpointsOf } from "./routes/link.js";

const MAX_ID_LENGTH = 400;
/** These nodes exist by being used, with no declaration. */
const IMPLIED = /^(?:external|database):/;
const FROM_TEXT = /^(?:endpoint|tool|command|test|external|database):/;

/** Caches each file's part, and rebuilds only the parts that may have changed. */
export class Linker {
  #files = new Map<string, LinkedFile>();
  #ids: ReadonlySet<string> = new Set();

  link(byFile: ReadonlyMap<string, Facts>): Map<string, FileGraph> {
    const paths = [...byFile.keys()].sort(compareText);
    const sorted = new Map(paths.map((path) => [path, byFile.get(path) as Facts]));
    const all = [...sorted.values()];
    const candidates = [...all.flatMap((facts) => facts.found), ...endpointsOf(sorted)];
    // A variable's name is a last resort, for a library that only exports its tools.
    const hasKeyedTools = candidates.some(({ role }) => role === "keyed");
    const whole = withBranches(candidates.filter(({ role }) => !(role === "unnamed" && hasKeyedTools)));
    const ids = new Set(whole.map(({ id }) => id));
    const models = all.flatMap((facts) => facts.models);
    const guesses = new Guesses(models, ids);
    const tables = guesses.models.map(({ table, file, line }) => plain(`database:${table}`, { file, line }));
    for (const { id } of tables) ids.add(id);

    const filed = new Map<string, FoundNode[]>();
    for (const found of [...whole, ...tables]) append(filed, found.file, found);
    const changedIds = [...ids, ...this.#ids].filter((id) => ids.has(id) !== this.#ids.has(id));
    const linkFile = (file: string): LinkedFile => {
      const [found, problem] = [filed.get(file) ?? [], byFile.get(file)?.problem ?? null];
      const earlier = this.#files.get(file);
      return earlier?.isValidFor(found, problem, changedIds)
        ? earlier
        : new LinkedFile(file, found, problem, guesses, ids);
    };
    this.#files = new Map(paths.map((file) => [file, linkFile(file)]));
    this.#ids = ids;
    return new Map([...this.#files].map(([file, { part }]) => [file, part]));
  }
}

/** Gives each listed tool the traits of its branches, and drops the branches that are no tool's. */
function withBranches(all: readonly FoundNode[]): FoundNode[] {
  const listed = new Set(all.filter(({ role }) => role === "listed").map(({ id }) => id));
  const branches = new Map<string, FoundNode[]>();
  for (const found of all) if (found.role === "branch") append(branches, found.id, found);
  return all.flatMap((found) => {
    if (found.role === "branch") return listed.has(found.id) ? [found] : [];
    const own = found.role === "listed" ? branches.get(found.id) : undefined;
    return own ? [{ ...found, traits: [found, ...own].flatMap(({ traits }) => traits) }] : [found];
  });
}

/** One file's nodes and edges, each once. */
class LinkedFile {
  readonly part: FileGraph;
  readonly #found: readonly FoundNode[];
  readonly #targets = new Set<Link["to"]>();
  readonly #hasGuesses: boolean;
  readonly #nodes = new Map<string, StoredNode>();
  readonly #edges = new Map<string, StoredEdge>();
  readonly #flows = new Map<string, Flow[]>();

  constructor(
    file: string,
    found: readonly FoundNode[],
    problem: string | null,
    guesses: Guesses,
    declared: ReadonlySet<string>,
  ) {
    this.#node(fileId(file), 1, []);
    for (const one of found) this.#add(one, guesses, declared);
    this.#found = found;
    this.#hasGuesses = [...this.#targets].some((target) => typeof target !== "string");
    const unsafe = [...this.#flows].map(([node, flows]) => ({ node, flows }));
    this.part = { file, nodes: [...this.#nodes.values()], edges: [...this.#edges.values()], unsafe, problem };
    this.#nodes.clear();
    this.#edges.clear();
  }

  isValidFor(found: readonly FoundNode[], problem: string | null, changedIds: readonly string[]): boolean {
    const isSame =
      found.length === this.#found.length && found.every((one, index) => one === this.#found[index]);
    return (
      isSame &&
      problem === this.part.problem &&
      !this.#hasGuesses &&
      !changedIds.some((id) => this.#targets.has(id))
    );
  }

  #add(
    { id, line, traits, links, registrar, role, flows = [] }: FoundNode,
    guesses: Guesses,
    declared: ReadonlySet<string>,
  ): void {
    const from = role === "branch" ? storable(id) : this.#node(id, line, traits);
    for (const flow of flows)
      if (!this.#flows.get(from)?.some(({ sink }) => sink === flow.sink)) append(this.#flows, from, flow);
    if (registrar !== undefined) this.#edge({ from: storable(registrar), to: from, kind: "registers", line });
    for (const link of links) {
      this.#targets.add(link.to);
      const targets = typeof link.to === "string" ? [{ to: link.to }] : guesses.resolve(link.to);
      for (const { to, kind = link.kind } of targets) {
        const isImplied = !declared.has(to) && IMPLIED.test(to);
        if (isImplied) this.#node(to, link.line, []);
        if (isImplied || declared.has(to)) this.#edge({ from, to: storable(to), kind, line: link.line });
      }
    }
  }

  #node(name: string, line: number, traits: readonly Trait[]): string {
    const id = storable(name);
    const known = this.#nodes.get(id);
    const all = known === undefined ? traits : [...known.traits, ...traits];
    this.#nodes.set(id, {
      id,
      line: known?.line ?? line,
      traits: all.length < 2 ? all : distinct(all).sort(),
    });
    return id;
  }

  #edge(edge: StoredEdge): void {
    const key = edgeKey(edge);
    if (edge.from !== edge.to && !this.#edges.has(key)) this.#edges.set(key, edge);
  }
}

const redactor = new Redactor({ home: "", secrets: [] });

/** Redacts each segment separately, so that the route `/home/feed` is not mistaken for a home folder. */
function storable(id: string): string {
  if (!FROM_TEXT.test(id) || !mayHoldSecret(nodeName(id))) return clip(id, MAX_ID_LENGTH);
  const segments = nodeName(id)
    .split("/")
    .map((segment) => redactor.text(segment));
  return clip(`${nodeKind(id)}:${segments.join("/")}`, MAX_ID_LENGTH);
}
