import { contributionOf, gather } from "../../../projections/memory/topics.js";
import type { Contribution } from "../../../projections/shared/topics.js";
import { timeAt } from "../../operation/clock.js";
import { type OpGen, op, withJournal } from "../../operation/context.js";
import type { OverviewRequest } from "../../operation/feature.js";
import { againstFiles, consult } from "./knowledge.js";
import { readerAt } from "./settings.js";

export const contribute = op(function* ({ here, focus, at, isBrief }: OverviewRequest): OpGen<Contribution> {
  const reader = yield* withJournal((journal) => readerAt(here, journal));
  const found = yield* consult((knowledge) => gather(knowledge, focus, timeAt(at), reader, isBrief), at);
  return contributionOf({ ...found, memories: againstFiles(here, found.memories, at) });
});
