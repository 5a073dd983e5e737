// Joins what each file yielded into the graph, filed by where each node and edge is.
import { compareText, distinct } from "../../projections/graph/lists.js";
import {
  edgeKey,
  type FileGraph,
  fileId,
  kindOf,
  type StoredEdge,
  type StoredNode,
  type Trait,
} from "../../projections/graph/model.js";
import { clip } from "../../projections/kernel/text.js";
import { Redactor } from "../../projections/redaction/redact.js";
import { type Facts, type Found, plain } from "./facts.js";
import { Guesses } from "./guesses.js";
import { endpointsOf } from "./routes/link.js";

const LONGEST_ID = 400;
/** These have no declaration but their use. */
const IMPLIED = /^(?:external|database):/;
const FROM_TEXT = /^(?:endpoint|tool|command|test|external|database):/;

export function link(byFile: ReadonlyMap<string, Facts>): Map<string, FileGraph> {
  const paths = [...byFile.keys()].sort(compareText);
  const all = paths.map((path) => byFile.get(path) as Facts);
  const candidates = [...all.flatMap((facts) => facts.found), ...endpointsOf(all)];
  // A variable's name is a last resort, for a library that only exports its tools.
  const hasKeyedTools = candidates.some(({ standing }) => standing === "keyed");
  const whole = candidates.filter(
    ({ standing }) => standing !== "part" && !(standing === "unnamed" && hasKeyedTools),
  );
  const ids = new Set(whole.map(({ id }) => id));
  const guesses = new Guesses(
    all.flatMap((facts) => facts.models),
    ids,
  );
  const tables = guesses.models.map(({ table, file, line }) => plain(`database:${table}`, { file, line }));
  for (const { id } of tables) ids.add(id);
  const parts = candidates.filter(({ standing, id }) => standing === "part" && ids.has(id));

  const sheets = new Map(paths.map((path) => [path, new Sheet(path)]));
  for (const found of [...whole, ...tables, ...parts]) sheets.get(found.file)?.add(found, guesses, ids);
  return new Map(
    [...sheets].map(([file, sheet]) => [
      file,
      { file, ...sheet.finish(), problem: byFile.get(file)?.problem ?? null },
    ]),
  );
}

/** One file's nodes and edges, each once. */
class Sheet {
  readonly #nodes = new Map<string, StoredNode>();
  readonly #edges = new Map<string, StoredEdge>();

  constructor(path: string) {
    this.#node(fileId(path), 1, []);
  }

  add({ id, line, traits, links, registrar }: Found, guesses: Guesses, declared: ReadonlySet<string>): void {
    const from = this.#node(id, line, traits);
    if (registrar !== undefined) this.#edge({ from: storable(registrar), to: from, kind: "registers", line });
    for (const link of links) {
      for (const { to, kind = link.kind } of typeof link.to === "string"
        ? [{ to: link.to }]
        : guesses.settle(link.to)) {
        const isDeclared = declared.has(to);
        if (!isDeclared && IMPLIED.test(to)) this.#node(to, link.line, []);
        if (isDeclared || IMPLIED.test(to)) this.#edge({ from, to: storable(to), kind, line: link.line });
      }
    }
  }

  finish(): Pick<FileGraph, "nodes" | "edges"> {
    return { nodes: [...this.#nodes.values()], edges: [...this.#edges.values()] };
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

/** Secrets are taken out of each segment apart, since the route `/home/feed` is nobody's home folder. */
function storable(id: string): string {
  if (!FROM_TEXT.test(id)) return clip(id, LONGEST_ID);
  const kind = kindOf(id);
  return clip(
    `${kind}:${id
      .slice(kind.length + 1)
      .split("/")
      .map((segment) => redactor.text(segment))
      .join("/")}`,
    LONGEST_ID,
  );
}
