// What a code graph is made of. These shapes are stored, inside the events of `events.ts`.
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

/** What a piece of code does itself, leaving aside what it calls. */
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

/** One file's part of the graph. */
export interface FileGraph {
  readonly file: string;
  readonly nodes: readonly StoredNode[];
  readonly edges: readonly StoredEdge[];
  /** Why it cannot be read now. The nodes and edges are then the last good ones. */
  readonly problem: string | null;
}

export interface Place {
  readonly file: string;
  readonly line: number;
}

export interface GraphNode extends Place {
  readonly id: string;
  readonly kind: NodeKind;
  readonly traits: readonly Trait[];
}

export interface GraphEdge extends Place {
  readonly from: string;
  readonly to: string;
  readonly kind: EdgeKind;
}

export function kindOf(id: string): NodeKind {
  return id.slice(0, id.indexOf(":")) as NodeKind;
}

export function nameOf(id: string): string {
  return id.slice(id.indexOf(":") + 1);
}

export function fileId(path: string): string {
  return `file:${path}`;
}

export function isCapability({ kind }: GraphNode): boolean {
  return (CAPABILITY_KINDS as readonly string[]).includes(kind);
}

export function edgeKey({ from, kind, to }: Omit<StoredEdge, "line">): string {
  return `${from} ${kind} ${to}`;
}

const TEST_FOLDER =
  /(?:^|\/)(?:tests?|__tests__|__mocks__|e2e|specs?|cypress|(?:__)?fixtures(?:__)?|testdata)\//;
const TEST_NAME = /[.-](?:test|spec|cy)\.[cm]?[jt]sx?$|_test\.(?:go|py|ts)$|(?:^|\/)test_[^/]*\.py$/;
const RUNNER_CONFIG = /(?:^|\/)(?:vitest|jest|playwright|cypress|karma|wdio)[.-][^/]*$/;
/** A route may be called "test". */
const ROUTED_FOLDER = /(?:^|\/)(?:app|pages\/api|routes)\/(?!.*__)/;

/** Whether a file holds tests that a runner can be pointed at. */
export function isTestFile(path: string): boolean {
  return TEST_NAME.test(path) || /(?:^|\/)__tests__\/[^/]+$/.test(path);
}

/** Whether a file is a test, or only serves tests. */
export function isTestCode(path: string): boolean {
  const folder = TEST_FOLDER.exec(path);
  const isInTestFolder =
    folder !== null && !ROUTED_FOLDER.test(path.slice(0, folder.index + folder[0].length));
  return isInTestFolder || TEST_NAME.test(path) || RUNNER_CONFIG.test(path);
}
