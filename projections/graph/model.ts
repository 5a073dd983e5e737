// The parts of a code graph. These shapes are stored in the events of `events.ts`.
import * as Schema from "effect/Schema";

/** What a program offers or depends on. */
export const CAPABILITY_KINDS = [
  "endpoint",
  "tool",
  "command",
  "schema",
  "env",
  "external",
  "database",
  "service",
  "test",
] as const;

export const NodeKind = Schema.Literals([...CAPABILITY_KINDS, "function", "file", "package"]);
export type NodeKind = typeof NodeKind.Type;

export const EdgeKind = Schema.Literals([
  "calls",
  "validates",
  "reads",
  "writes",
  "uses_secret",
  "covers",
  "registers",
  "imports",
]);
export type EdgeKind = typeof EdgeKind.Type;

/** What a piece of code does itself, not counting its callees. */
export const Trait = Schema.Literals([
  "acts",
  "takes_input",
  "logs",
  "validates",
  "audits",
  "redacts",
  "authorizes",
  "tests_refusal",
]);
export type Trait = typeof Trait.Type;

export const Severity = Schema.Literals(["low", "medium", "high"]);
export type Severity = typeof Severity.Type;

export const StoredNode = Schema.Struct({
  id: Schema.String,
  line: Schema.Int,
  traits: Schema.Array(Trait),
});
export type StoredNode = typeof StoredNode.Type;

export const StoredEdge = Schema.Struct({
  from: Schema.String,
  to: Schema.String,
  kind: EdgeKind,
  line: Schema.Int,
});
export type StoredEdge = typeof StoredEdge.Type;

/** Where input can do harm. */
export const SINKS = ["sql", "shell", "eval", "path"] as const;
export type Sink = (typeof SINKS)[number];

/** The path of a tool's or an endpoint's input to a sink. `unknown` means that it could not be followed. */
export const Flow = Schema.Struct({
  sink: Schema.Literals([...SINKS, "unknown"]),
  steps: Schema.Array(Schema.Struct({ file: Schema.String, line: Schema.Int, note: Schema.String })),
});
export type Flow = typeof Flow.Type;

export interface NodeFlows {
  readonly node: string;
  readonly flows: readonly Flow[];
}

/** One file's part of the graph. */
export interface FileGraph {
  readonly file: string;
  readonly nodes: readonly StoredNode[];
  readonly edges: readonly StoredEdge[];
  /** The nodes whose input reaches a sink from a handler in this file. */
  readonly unsafe: readonly NodeFlows[];
  /** Why the file cannot be read. The nodes and edges are then the last good ones. */
  readonly problem: string | null;
}

/** A whole graph, by file. */
export type Parts = ReadonlyMap<string, FileGraph>;

export interface SourceLocation {
  readonly file: string;
  readonly line: number;
}

export interface GraphNode extends SourceLocation {
  readonly id: string;
  readonly kind: NodeKind;
  readonly traits: readonly Trait[];
  readonly flows?: readonly Flow[];
}

export interface GraphEdge extends SourceLocation {
  readonly from: string;
  readonly to: string;
  readonly kind: EdgeKind;
}

export function nodeKind(id: string): NodeKind {
  return id.slice(0, id.indexOf(":")) as NodeKind;
}

export function nodeName(id: string): string {
  return id.slice(id.indexOf(":") + 1);
}

/** A name's words, in lower case with a space between them. */
export function identifierWords(name: string): string {
  return name
    .replace(/(?<=[a-z\d])(?=[A-Z])|[^A-Za-z\d]+/g, " ")
    .trim()
    .toLowerCase();
}

export function fileId(path: string): string {
  return `file:${path}`;
}

export function isCapability({ kind }: GraphNode): boolean {
  return (CAPABILITY_KINDS as readonly string[]).includes(kind);
}

export function isCapabilityId(id: string): boolean {
  return (CAPABILITY_KINDS as readonly string[]).includes(nodeKind(id));
}

/** Whether a node is an entry point for a model, a client or a person. */
export function isOffered({ kind }: GraphNode): boolean {
  return kind === "tool" || kind === "endpoint" || kind === "command";
}

export function edgeKey({ from, kind, to }: Omit<StoredEdge, "line">): string {
  return `${from} ${kind} ${to}`;
}
