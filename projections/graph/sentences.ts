// Changes to the graph, in plain words.

import {
  type EdgeKind,
  edgeKey,
  type FileGraph,
  isCapabilityId,
  type NodeKind,
  nodeKind,
  nodeName,
  type StoredEdge,
  type StoredNode,
  type Trait,
} from "./model.js";

interface Change {
  readonly added: readonly StoredNode[];
  readonly altered: readonly StoredNode[];
  readonly removed: readonly string[];
  readonly linked: readonly StoredEdge[];
  readonly unlinked: readonly StoredEdge[];
}

export const NOUNS: Partial<Record<NodeKind, string>> = {
  env: "variable",
  external: "host",
  database: "table",
};

const VERBS: Readonly<Record<EdgeKind, string>> = {
  calls: "calls",
  validates: "validates with",
  reads: "reads",
  writes: "writes to",
  uses_secret: "uses the secret in",
  covers: "covers",
  registers: "registers",
  imports: "imports",
};

const TRAITS: Readonly<Record<Trait, string>> = {
  acts: "acts outside the program",
  takes_input: "takes input",
  logs: "logs",
  validates: "validates input",
  audits: "writes an audit log",
  redacts: "redacts secrets",
  authorizes: "checks permission",
  tests_refusal: "tests a refusal",
};

/** As in "endpoint POST /users", or "function save in db.ts". */
function phraseOf(id: string): string {
  const [kind, name] = [nodeKind(id), nodeName(id)];
  if (kind === "endpoint") return `endpoint ${name.replace(":", " ")}`;
  const mark = kind === "function" || kind === "test" ? name.indexOf("#") : -1;
  if (mark < 0) return `${NOUNS[kind] ?? kind} ${name}`;
  const own = name.slice(mark + 1);
  return `${kind} ${kind === "test" ? `“${own}”` : own} in ${name.slice(0, mark)}`;
}

/** What a node has begun or ceased to do. */
type Turn = readonly [id: string, deed: string];

function turn(id: string, isGained: boolean, deed: string): Turn {
  return [id, `${isGained ? "now" : "no longer"} ${deed}`];
}

function traitTurns({ id, traits }: StoredNode, before: readonly Trait[]): Turn[] {
  return [
    ...before.filter((trait) => !traits.includes(trait)).map((trait) => turn(id, false, TRAITS[trait])),
    ...traits.filter((trait) => !before.includes(trait)).map((trait) => turn(id, true, TRAITS[trait])),
  ];
}

/** A file does all that its inline handlers do, which is said only of them. */
function told(turns: readonly Turn[]): string[] {
  const ofEntries = new Set(turns.filter(([id]) => isEntry(id)).map(([, deed]) => deed));
  return turns
    .filter(([id, deed]) => nodeKind(id) !== "file" || !ofEntries.has(deed))
    .map(([id, deed]) => `The ${phraseOf(id)} ${deed}.`);
}

function isEntry(id: string): boolean {
  return /^(?:tool|endpoint|command):/.test(id);
}

/**
 * A sentence for each change, with those about capabilities first. What only moved to another line is no change, which
 * takes the earlier state of the files to see.
 */
export function sentencesOf(
  changes: readonly Partial<Change>[],
  before: readonly FileGraph[] = [],
): string[] {
  const all = <Key extends keyof Change>(key: Key): Change[Key][number][] =>
    changes.flatMap((change): readonly Change[Key][number][] => change[key] ?? []);
  const oldTraits = new Map(
    before.flatMap(({ nodes }) => nodes.map(({ id, traits }) => [id, traits] as const)),
  );
  const oldEdges = new Set(before.flatMap(({ edges }) => edges.map(edgeKey)));
  const newEdges = new Set(all("linked").map(edgeKey));
  const [added, removed] = [new Set(all("added").map(({ id }) => id)), new Set(all("removed"))];
  const edges = [
    ...all("unlinked")
      .filter((edge) => !removed.has(edge.from) && !newEdges.has(edgeKey(edge)))
      .map((edge) => ({ ...edge, isGained: false })),
    ...all("linked")
      .filter((edge) => !oldEdges.has(edgeKey(edge)))
      .map((edge) => ({ ...edge, isGained: true })),
  ].filter(({ kind, to }) => kind !== "registers" || !(added.has(to) || removed.has(to)));

  const about = (isWanted: (id: string) => boolean): string[] => [
    ...[...added].filter(isWanted).map((id) => `The ${phraseOf(id)} was added.`),
    ...[...removed].filter(isWanted).map((id) => `The ${phraseOf(id)} was removed.`),
  ];
  const linking = (isWanted: (id: string) => boolean): string[] =>
    told(
      edges
        .filter(({ to }) => isWanted(to))
        .map(({ from, kind, to, isGained }) => turn(from, isGained, `${VERBS[kind]} the ${phraseOf(to)}`)),
    );
  const isCode = (id: string): boolean => !isCapabilityId(id);
  const sentences = [
    ...about(isEntry),
    ...told(all("altered").flatMap((node) => traitTurns(node, oldTraits.get(node.id) ?? node.traits))),
    ...about((id) => !isEntry(id) && !isCode(id)),
    ...linking(isCapabilityId),
    ...about(isCode),
    ...linking(isCode),
  ];
  return [...new Set(sentences)];
}

export function firstSentences(sentences: readonly string[], most: number): string {
  const rest = sentences.length - most;
  return [
    ...sentences.slice(0, most),
    ...(rest > 0 ? [`There ${rest === 1 ? "is" : "are"} ${rest} more.`] : []),
  ].join(" ");
}
