import * as Schema from "effect/Schema";
import { type Passage, passagesText } from "../../../projections/context/documents.js";
import { KNOWLEDGE } from "../../../projections/memory/trust.js";
import { KINDS } from "../../../projections/recall/documents.js";
import { formsIn } from "../../../projections/recall/forms.js";
import { activityIndex, workIndex } from "../../../projections/recall/indexes.js";
import { queryOf } from "../../../projections/recall/query.js";
import { search } from "../../../projections/recall/search.js";
import { hitOf, type Recalled, recalledText, withinBudget } from "../../../projections/recall/views.js";
import { estimateTokens } from "../../../projections/shared/budget.js";
import { Text } from "../../../projections/shared/schema.js";
import { timeAt } from "../../operation/clock.js";
import { attempt, type Op, type OpGen, query, withJournal, workspace } from "../../operation/context.js";
import { at, count, optionalText } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import type { Workspace } from "../../platform/workspace.js";
import { digestsOf } from "../memory/digests.js";
import { erasures } from "../memory/knowledge.js";
import { readerAt } from "../memory/settings.js";
import type { DocumentSearch } from "./passages.js";

const DEFAULT_LIMIT = 10;
const TOKENS_PER_HIT = 200;
const MAX_QUERY_LENGTH = 10_000;

export interface Documented {
  /** Passages of declared documents. `hits` has only events. */
  readonly documents: readonly Passage[];
  readonly tokens: number;
}

function documentsFor(here: Workspace, search: DocumentSearch): Op<Documented | null> {
  return withJournal(async ({ author }) => {
    if (!(await here.config()).has("context")) return null;
    const { recallDocuments } = await import("./passages.js");
    const documents = await recallDocuments(here, search, author.surroundings);
    return { documents, tokens: documents.length === 0 ? 0 : estimateTokens(`${passagesText(documents)}\n`) };
  });
}

function documentedText({ documents = [], ...recalled }: Recalled & Partial<Documented>): string {
  const isEmpty = recalled.hits.length + recalled.omitted === 0 && recalled.nextAction === null;
  if (documents.length === 0) return recalledText(recalled);
  return isEmpty ? passagesText(documents) : `${recalledText(recalled)}\n${passagesText(documents)}`;
}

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
    const kinds = input.kinds?.length ? input.kinds : KINDS;
    const request = { query: queryOf(input.query, now), limit, kinds, reader, now };
    const isErased = yield* erasures;
    const matches = yield* query(
      { ...KNOWLEDGE, workIndex, activityIndex },
      (states) => search([states.workIndex, states.activityIndex], { ...states, isErased }, request),
      input.at,
    );
    const memories = matches.flatMap(({ memory }) => memory ?? []);
    const digests = digestsOf(here, input.at === undefined ? memories : []);
    let nextAction: string | null = null;
    if (request.query.facet === "next") {
      const { progressAt } = yield* attempt(() => import("../overview/progress.js"));
      nextAction = (yield* progressAt(here, { at: input.at })).status.nextAction;
    }
    const { terms, stems } = request.query;
    // Documents on disk have no history and no kind, so `--at` and `--kind` exclude them.
    const skipsDocuments = input.at !== undefined || Boolean(input.kinds?.length);
    const documented = skipsDocuments
      ? null
      : yield* documentsFor(here, { terms, stems, reader, limit, budget });
    const spent = documented?.tokens ?? 0;
    const hits = matches.map((match) => hitOf(match, digests));
    const forms = hits.flatMap(({ text }) => formsIn(text, stems));
    const recalled = withinBudget(hits, [...terms, ...forms], budget - spent, nextAction);
    return { ...recalled, ...documented, tokens: recalled.tokens + spent };
  },
  text: documentedText,
});
