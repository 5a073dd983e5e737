// Cairn's own projections. The build hashes the code behind each, so a change drops its snapshots.

import { REVISIONS } from "../../generated/revisions.js";
import type { EventDefinition, EventOf } from "../kernel/event.js";
import type { KeyedProjectionOptions, Projection, ProjectionOptions, Rows } from "../kernel/projection.js";
import { defineProjection } from "../kernel/projection.js";

type Unversioned<Options> = Omit<Options, "version">;

export function builtInProjection<Definition extends EventDefinition, Entity>(
  options: Unversioned<KeyedProjectionOptions<Definition, Entity>>,
): Projection<Entity, "keyed">;
export function builtInProjection<Definition extends EventDefinition, State>(
  options: Unversioned<ProjectionOptions<Definition, State>>,
): Projection<State, "single">;
export function builtInProjection(options: ProjectionOptions<EventDefinition, unknown>): Projection {
  return { ...defineProjection(options), revision: REVISIONS[options.name] };
}

export interface IndexOptions<Definition extends EventDefinition, Row>
  extends Pick<ProjectionOptions<Definition, unknown>, "name" | "events"> {
  /** The kinds of row that `audit diff` shows. The rest are bookkeeping. */
  readonly entities?: readonly { readonly prefix: string }[];
  /** A row that it changes in place must be set again. */
  readonly apply: (rows: Rows<Row>, event: EventOf<Definition>) => void;
}

/** A keyed projection whose fold may read and write any row, and so can keep rows that point to others. */
export function defineIndex<Definition extends EventDefinition, Row = unknown>(
  options: IndexOptions<Definition, Row>,
): Projection<Row, "keyed"> {
  const { apply, entities = [], ...identity } = options;
  return {
    ...builtInProjection({ ...identity, initial: null as Row, key: () => [], evolve: () => null }),
    apply,
    entities,
  };
}
