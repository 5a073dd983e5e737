// The facts found in one file. Anything that needs the whole project, such as a route's prefix, is left to `link`.
import {
  type EdgeKind,
  type Flow,
  fileId,
  type SourceLocation,
  type Trait,
} from "../../../../projections/graph/model.js";
import type { Modules } from "./modules.js";
import type { Evaluator } from "./symbols/evaluator.js";
import type { ts } from "./syntax.js";

export interface Link {
  readonly kind: EdgeKind;
  /** A node's id, or a guess at one. */
  readonly to: string | Guess;
  readonly line: number;
}

/** A guess becomes an edge only if the project declares its target. */
export type Guess =
  | { readonly by: "prisma"; readonly name: string; readonly relations: Relations }
  | { readonly by: "variable" | "sql" | "tool"; readonly name: string }
  | { readonly by: "request"; readonly name: string; readonly method: string | null };

/** The keys of a query's argument, nested as they are written. */
export type Relations = ReadonlyMap<string, Relations>;

/** What a piece of code does. Its links' lines are in its own file. */
export interface Behaviour extends SourceLocation {
  readonly links: readonly Link[];
  readonly traits: readonly Trait[];
  readonly flows?: readonly Flow[];
}

export interface FoundNode extends Behaviour {
  readonly id: string;
  /** The function or file that registers it. */
  readonly registrar?: string;
  /**
   * A `keyed` tool is named by a map's key, and an `unnamed` one by its variable. A `listed` tool has no handler: its
   * code is in the `branch` with the same id, which is not a node itself.
   */
  readonly role?: "keyed" | "unnamed" | "listed" | "branch";
}

/** A router's id is where it is made, followed by the calls that it was returned through. */
export interface Route extends Behaviour {
  readonly router: string;
  readonly method: string;
  readonly path: string;
  readonly registrar?: string;
  /** Its NestJS version. Null if it asks for none, and undefined if it does not say. */
  readonly version?: string | null | undefined;
  /** Where its NestJS controller is declared. */
  readonly controller?: string;
}

export interface Mount {
  readonly parent: string;
  readonly child: string;
  readonly prefix: string;
  /** Whether the child's middleware applies to the parent too. */
  readonly isShared?: boolean;
}

/** Middleware, which runs before the routes under a path. */
export interface Guard extends Behaviour {
  readonly router: string;
  /** Without one, it runs for all. */
  readonly method?: string;
  /** With one, it runs only for routes that have this parameter. */
  readonly parameter?: string;
  readonly path: string;
  /** With these, it runs only for the routes that they select, wherever those are written. */
  readonly only?: readonly RouteSelector[];
  /** It does not run for the routes that these select. */
  readonly except?: readonly RouteSelector[];
}

/** A controller's routes, or those at a path without the application's prefix, in which `*` is any text. */
export type RouteSelector =
  { readonly controller: string } | { readonly path: string; readonly method: string };

/** The router that a file's default export takes, and its prefix if it is autoloaded. */
export interface Plugin {
  readonly file: string;
  readonly router: string;
  readonly prefix: string | undefined;
  readonly isShared: boolean;
  readonly isPrefixed: boolean;
}

export interface Autoload extends Omit<Mount, "child"> {
  readonly folder: string;
  readonly prefixesByFolder: boolean;
}

/** How a NestJS application lays out its URLs. */
export interface Layout {
  readonly router: string;
  readonly prefix?: string;
  readonly unprefixed?: readonly string[];
  readonly versionPrefix?: string;
  readonly defaultVersion?: string | undefined;
}

/** A value that a variable or a key of the configuration has, for the code under a folder. */
export interface RouteSetting {
  readonly folder: string;
  readonly key: string;
  readonly value: string;
  readonly isSample: boolean;
}

/** A table as a schema declares it. */
export interface Model extends SourceLocation {
  readonly by: "prisma" | "variable" | "sql" | "drop";
  /** What code calls it. */
  readonly name: string;
  readonly table: string;
  /** From a field to the model that it holds. */
  readonly fields?: ReadonlyMap<string, string>;
}

export class Facts {
  readonly found: FoundNode[] = [];
  readonly routes: Route[] = [];
  readonly mounts: Mount[] = [];
  readonly guards: Guard[] = [];
  readonly plugins: Plugin[] = [];
  readonly autoloads: Autoload[] = [];
  readonly layouts: Layout[] = [];
  readonly sections: [controller: string, prefix: string][] = [];
  readonly settings: RouteSetting[] = [];
  readonly models: Model[] = [];
  problem: string | null = null;
}

export function plain(id: string, place: SourceLocation, links: readonly Link[] = []): FoundNode {
  return { id, ...place, links, traits: [] };
}

export function fileNode(file: string, links?: readonly Link[]): FoundNode {
  return plain(fileId(file), { file, line: 1 }, links);
}

/** The analysis of one script: the detectors' input, and the facts that they add to. */
export interface Analysis {
  readonly file: ts.SourceFile;
  readonly path: string;
  readonly evaluator: Evaluator;
  readonly modules: Modules;
  readonly facts: Facts;
}

/** Called with every syntax node of a file. */
export type Detector = (analysis: Analysis, node: ts.Node) => void;
