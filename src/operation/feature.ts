// A feature declares all that it adds in one `feature.ts`. Every command loads these files, so they import lazily.

import type { BuiltInEvent } from "../../projections/catalog.js";
import type { Contribution, Focus } from "../../projections/shared/topics.js";
import type { Point } from "../engine/replay/filter.js";
import type { Setting } from "../platform/setting.js";
import type { Workspace } from "../platform/workspace.js";
import type { Op } from "./context.js";
import type { Diagnostic } from "./diagnostics.js";
import type { Operation } from "./operation.js";

export type Lazy<Value> = () => Promise<Value>;

/** Operations, nested as the SDK's methods are. */
export interface Commands {
  readonly [name: string]: Lazy<Operation> | Commands;
}

/** The groups of `cairn --help`. */
export type Audience = "daily" | "setup" | "knowledge" | "teams" | "review" | "audit" | "runtimes";

/** A type of event, or the first word of some, with its dot. */
export type EventPrefix<Type = BuiltInEvent["type"]> = Type extends `${infer Word}.${string}`
  ? Type | `${Word}.`
  : never;

export interface OverviewRequest {
  readonly here: Workspace;
  readonly focus: Focus;
  readonly at: Point | undefined;
  /** Whether background topics will be shown. */
  readonly isBrief: boolean;
  hasEvents(...prefixes: readonly EventPrefix[]): boolean;
}

export type Contributor = (request: OverviewRequest) => Op<Contribution>;
export type PanelQuery = Readonly<Record<string, string | undefined>>;
export type Panel = (query: PanelQuery) => Op<unknown>;

export interface Feature<Own = Commands, Wrapped = Commands, Panels = Readonly<Record<string, Lazy<Panel>>>> {
  /** Its folder in `src/features/` and in `projections/`. */
  readonly name: string;
  /** The features that it may import. */
  readonly uses: readonly string[];
  readonly commands?: Own;
  /** Top-level commands of other features, extended with more fields. Each replaces the original. */
  readonly wraps?: Wrapped;
  /** The first words of its commands, by who needs them. */
  readonly help?: Readonly<Partial<Record<Audience, readonly string[]>>>;
  /** @internal Its sections of `cairn.json`, by key. */
  readonly settings?: Readonly<Record<string, Lazy<Setting<unknown>>>>;
  /** @internal What it adds to `status` and the brief. It is loaded only once the ledger holds one of `when`. */
  readonly status?: { readonly when?: readonly EventPrefix[]; readonly load: Lazy<Contributor> };
  /** @internal What it adds to `doctor`. */
  readonly doctor?: Lazy<(options: { readonly clear: boolean }) => Op<Diagnostic[]>>;
  /** MCP's default tools: by tool, then by operation, the fields that a caller may give. */
  readonly tools?: Readonly<Record<string, Readonly<Record<string, string>>>>;
  /** What the viewer's page can ask of it. */
  readonly panels?: Panels;
}

export function defineFeature<
  Own extends Commands = Record<never, never>,
  Wrapped extends Commands = Record<never, never>,
  Panels extends Readonly<Record<string, Lazy<Panel>>> = Record<never, never>,
>(feature: Feature<Own, Wrapped, Panels>): Feature<Own, Wrapped, Panels> {
  return feature;
}

/** One export of a module that is loaded at its first use. */
export function lazy<Module, Name extends keyof Module>(load: Lazy<Module>, name: Name): Lazy<Module[Name]> {
  return async () => (await load())[name];
}

/** Several such exports, under their own names. */
export function from<Module, Name extends keyof Module>(
  load: Lazy<Module>,
  ...names: Name[]
): { [One in Name]: Lazy<Module[One]> } {
  return Object.fromEntries(names.map((name) => [name, lazy(load, name)])) as never;
}

/** By the path of its method, such as "phase.commit". */
export function commandsOf(features: readonly Feature[]): Map<string, Lazy<Operation>> {
  const flat = (tree: Commands = {}, prefix = ""): [string, Lazy<Operation>][] =>
    Object.entries(tree).flatMap(([name, node]) =>
      typeof node === "function" ? [[prefix + name, node]] : flat(node, `${prefix}${name}.`),
    );
  return new Map([
    ...features.flatMap(({ commands }) => flat(commands)),
    ...features.flatMap(({ wraps }) => flat(wraps)),
  ]);
}

export function loadAll<Value>(loaders: Iterable<Lazy<Value>>): Promise<Value[]> {
  return Promise.all(Array.from(loaders, (load) => load()));
}

/** One object with the fields of every member of a union. */
export type Merged<Union> = (Union extends unknown ? (all: Union) => void : never) extends (
  all: infer All,
) => void
  ? All
  : never;
