// Asks each area what it adds to an overview. An area loads nothing more until it has events.
import * as Effect from "effect/Effect";
import type { Situation } from "../../../projections/overview/situation.js";
import type { Contribution } from "../../../projections/shared/topics.js";
import type { Point } from "../../engine/replay/filter.js";
import { type Task, withJournal } from "../../operation/context.js";
import type { Workspace } from "../../platform/workspace.js";
import { contribute as agents } from "../agents/overview.js";
import { contribute as context } from "../context/overview.js";
import { contribute as delegation } from "../delegation/overview.js";
import { contribute as graph } from "../graph/overview.js";
import { contribute as memory } from "../memory/overview.js";
import { contribute as team } from "../team/overview.js";

export interface OverviewRequest {
  readonly here: Workspace;
  readonly situation: Situation;
  readonly at: Point | undefined;
  /** Whether background topics will be shown. */
  readonly isBrief: boolean;
  /** Whether the work log holds an event whose type begins with one of these. */
  hasEvents(...prefixes: readonly string[]): boolean;
}

export type Contributor = (request: OverviewRequest) => Task<Contribution>;

export function contributions(request: Omit<OverviewRequest, "hasEvents">): Task<Contribution[]> {
  return Effect.flatMap(
    withJournal((journal) => journal.types("work")),
    (types) => {
      const hasEvents = (...prefixes: readonly string[]): boolean =>
        types.some((type) => prefixes.some((prefix) => type.startsWith(prefix)));
      return Effect.forEach([delegation, memory, team, graph, context, agents], (contribute) =>
        contribute({ ...request, hasEvents }),
      );
    },
  );
}
