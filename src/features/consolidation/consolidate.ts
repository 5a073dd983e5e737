import type { Candidate } from "../../../projections/consolidation/rules.js";
import { counted, oneLine } from "../../../projections/kernel/text.js";
import { type Retirement, retire, retirementsFor } from "../../../projections/memory/health.js";
import { quoted } from "../../../projections/shared/rendering.js";
import { attempt, type OpGen, workspace } from "../../operation/context.js";
import { flag } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { memoryReviewer } from "../memory/knowledge.js";
import { healthAt } from "../memory/list.js";
import { personPresent } from "../memory/person.js";
import { harvest, novel, recordCandidates } from "./harvest.js";

export interface Consolidated {
  /** These are recorded as candidates, and still need review. */
  readonly additions: readonly Candidate[];
  readonly retirements: readonly Retirement[];
  /** How many older candidates the rules passed over. */
  readonly skipped: number;
  readonly isApplied: boolean;
}

function diffOf({ additions, retirements }: Pick<Consolidated, "additions" | "retirements">): string[] {
  return [
    ...retirements.map(({ id, text, to, reason }) => `- ${id} ${quoted(text)} (${to}: ${reason})`),
    ...additions.map(
      ({ text, kind, origin, sources }) =>
        `+ candidate ${kind} ${quoted(text)} (${origin}, from ${sources[0]})`,
    ),
  ].map(oneLine);
}

export const consolidate = defineOperation({
  name: "memory consolidate",
  description: "Merge duplicates, retire what lost its source and add candidates, after a preview",
  example: "cairn memory consolidate --yes",
  input: {
    yes: flag("apply it without asking"),
    provider: flag("also send recent notes, handoffs and summaries to the provider in cairn.json"),
  },
  *run(input): OpGen<Consolidated> {
    const here = yield* workspace;
    const reviewer = yield* memoryReviewer();
    const { candidates, skipped, bookmark } = yield* harvest(here);
    const provider = input.provider ? yield* attempt(() => import("./provider.js")) : null;
    const offered = provider ? yield* provider.providerCandidates() : [];
    const additions = offered.length === 0 ? candidates : yield* novel([...candidates, ...offered]);
    const plan = { additions, retirements: retirementsFor(yield* healthAt(here)), skipped };
    const diff = diffOf(plan);
    if (diff.length === 0) return { ...plan, isApplied: false };
    const person = input.yes ? null : yield* personPresent(reviewer);
    const choice =
      person && (yield* attempt(() => person.choose([...diff, "Apply this?"].join("\n"), ["yes", "no"])));
    if (!input.yes && choice !== "yes") return { ...plan, isApplied: false };
    yield* recordCandidates(here, additions, (knowledge) => [
      ...retire(knowledge, plan.retirements, person?.reviewer ?? reviewer),
      ...bookmark,
    ]);
    return { ...plan, isApplied: true };
  },
  text: (done) => {
    const diff = diffOf(done);
    if (diff.length === 0) return "There is nothing to consolidate.";
    const skipped =
      done.skipped === 0 ? [] : [`The rules passed over ${counted(done.skipped, "older candidate")}.`];
    return [
      ...diff,
      ...skipped,
      done.isApplied ? "Applied." : "Nothing was changed. To apply this, add --yes.",
    ].join("\n");
  },
});
