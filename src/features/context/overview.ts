import * as Effect from "effect/Effect";
import { NOTHING_TO_ADD } from "../../../projections/shared/topics.js";
import { attempt } from "../../operation/context.js";
import type { Contributor } from "../overview/contributions.js";

export const contribute: Contributor = (request) =>
  request.hasEvents("context.change_planned")
    ? Effect.flatMap(
        attempt(() => import("./topics.js")),
        ({ topicsFor }) => topicsFor(request),
      )
    : Effect.succeed(NOTHING_TO_ADD);
