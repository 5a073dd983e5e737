import * as Effect from "effect/Effect";
import { NOTHING_TO_ADD } from "../../../projections/overview/topics.js";
import type { Contributor } from "../contributions.js";

export const contribute: Contributor = () => Effect.succeed(NOTHING_TO_ADD);
