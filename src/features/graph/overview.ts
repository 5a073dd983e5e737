import * as Effect from "effect/Effect";
import { NOTHING_TO_ADD } from "../../../projections/shared/topics.js";
import { withJournal } from "../../operation/context.js";
import type { Contributor } from "../overview/contributions.js";

export const contribute: Contributor = (request) =>
  request.hasEvents("graph.")
    ? withJournal(async (journal) => (await import("./topics.js")).graphContribution(journal, request))
    : Effect.succeed(NOTHING_TO_ADD);
