import * as Schema from "effect/Schema";
import { KNOWLEDGE } from "../../../projections/memory/trust.js";
import { KINDS } from "../../../projections/recall/documents.js";
import { activityIndex, workIndex } from "../../../projections/recall/indexes.js";
import { queryOf } from "../../../projections/recall/query.js";
import { search } from "../../../projections/recall/search.js";
import { hitOf, type Recalled, withinBudget } from "../../../projections/recall/views.js";
import { Text } from "../../../projections/shared/schema.js";
import { timeAt } from "../../operation/clock.js";
import { attempt, type OpGen, query, withJournal, workspace } from "../../operation/context.js";
import { at, count, optionalText } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { digestsOf } from "../memory/digests.js";
import { erasures } from "../memory/knowledge.js";
import { readerAt } from "../memory/settings.js";
import { type Documented, documentedText, documentsFor } from "./documents.js";

const DEFAULT_LIMIT = 10;
const TOKENS_PER_HIT = 200;
const MAX_QUERY_LENGTH = 10_000;

export const recall = defineOperation({
  name: "recall",
  description: "Search memory, decisions, handoffs, notes and past sessions",
  example: 'cairn recall "why do sessions live in Redis" --limit 5',
  mcp: true,
  isReadOnly: true,
  input: {
    query: Text.check(Schema.isMaxLength(MAX_QUERY_LENGTH)).annotate({
      description: 'words, a path or a question, or "what changed", "what next" or "known traps"',
    }),
    limit: count(`the most hits (default: ${DEFAULT_LIMIT})`),
    budget: count(
      `the most tokens to spend (default: ${DEFAULT_LIMIT * TOKENS_PER_HIT}, or ${TOKENS_PER_HIT} for each hit if that is more)`,
    ),
    kinds: Schema.optional(
      Schema.Array(Schema.Literals(KINDS)).annotate({ description: `only this kind: ${KINDS.join(", ")}` }),
    ),
    role: optionalText("also what is meant for this role (default: CAIRN_ROLE)"),
    at,
  },
  cli: { positional: ["query"] },
  *run(input): OpGen<Recalled & Partial<Documented>> {
    const { limit = DEFAULT_LIMIT, budget = Math.max(limit, DEFAULT_LIMIT) * TOKENS_PER_HIT } = input;
    const here = yield* workspace;
    const now = timeAt(input.at);
    const reader = yield* withJournal((journal) => readerAt(here, journal, input.role));
    const request = {
      query: queryOf(input.query, now),
      limit,
      kinds: input.kinds?.length ? input.kinds : KINDS,
      reader,
      now,
    };
    const isErased = yield* erasures;
    const matches = yield* query(
      { ...KNOWLEDGE, workIndex, activityIndex },
      (states) => search([states.workIndex, states.activityIndex], { ...states, isErased }, request),
      input.at,
    );
    const digests = digestsOf(
      here,
      input.at === undefined ? matches.flatMap(({ memory }) => memory ?? []) : [],
    );
    let nextAction: string | null = null;
    if (request.query.facet === "next") {
      const { progressAt: standing } = yield* attempt(() => import("../overview/progress.js"));
      nextAction = (yield* standing(here, { at: input.at })).status.nextAction;
    }
    const { terms } = request.query;
    // The files say nothing of the past, and are of no kind.
    const isOfRecord = input.at !== undefined || Boolean(input.kinds?.length);
    const documented = isOfRecord ? null : yield* documentsFor(here, { terms, reader, limit, budget });
    const spent = documented?.tokens ?? 0;
    const hits = matches.map((match) => hitOf(match, digests));
    const recalled = withinBudget(hits, terms, budget - spent, nextAction);
    return { ...recalled, ...documented, tokens: recalled.tokens + spent };
  },
  text: documentedText,
});
