import * as Effect from "effect/Effect";
import { NOTHING_TO_ADD } from "../../../projections/overview/topics.js";
import type { Contributor } from "../contributions.js";
import { withJournal } from "../session.js";

export const contribute: Contributor = (request) =>
  request.hasEvents("graph.")
    ? withJournal(async (journal) => (await import("./topics.js")).graphContribution(journal, request))
    : Effect.succeed(NOTHING_TO_ADD);
