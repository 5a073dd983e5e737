import * as Schema from "effect/Schema";
import { BUILT_IN_EVENTS } from "../../../projections/catalog.js";
import type { RecordedEvent } from "../../../projections/kernel/event.js";
import { printable } from "../../../projections/kernel/text.js";
import { eventMarkdown, eventText, mentionsFile } from "../../../projections/overview/timeline.js";
import { chosenWorkflow, WORKFLOW_VIEWS } from "../../../projections/workflow/roster.js";
import { Catalog } from "../../replay/catalog.js";
import { at, count, flag, list, optionalText, time } from "../fields.js";
import { defineOperation } from "../operation.js";
import { query, type Steps, withJournal, workspace } from "../session.js";

export interface Logged {
  /** Oldest first. */
  readonly events: readonly RecordedEvent[];
  /** Whether older events match too. */
  readonly hasMore: boolean;
}

const DEFAULT_LIMIT = 50;

const FORMATS = {
  text: eventText,
  md: eventMarkdown,
  jsonl: (event: RecordedEvent): string => printable(JSON.stringify(event)),
};

export const log = defineOperation({
  name: "log",
  description: "List events, oldest first",
  example: "cairn log --type check.ran --since 2027-01-02 --format jsonl",
  input: {
    types: list("only events of this type"),
    actor: optionalText("only events by this actor"),
    workflow: optionalText("only events of this workflow"),
    file: optionalText("only events that name this file, or one in this folder"),
    since: time("only events from this time on"),
    until: time("only events up to this time"),
    limit: count(`the newest this many (default: ${DEFAULT_LIMIT})`),
    all: flag("every event, from the activity log too"),
    format: Schema.optional(
      Schema.Literals(["text", "md", "jsonl"]).annotate({ description: "how to print them" }),
    ),
    at,
  },
  *run(input): Steps<Logged> {
    const { types, actor, since, until, all } = input;
    const limit = input.limit ?? (all ? Number.POSITIVE_INFINITY : DEFAULT_LIMIT);
    const here = yield* workspace;
    const choice = { worktree: here.worktree, workflow: input.workflow };
    const id =
      input.workflow && (yield* query(WORKFLOW_VIEWS, (states) => chosenWorkflow(states, choice)?.id));
    const filter = {
      types,
      actor,
      since,
      until,
      at: input.at,
      log: all ? "all" : undefined,
      where: id ? { workflow: id } : {},
    } as const;
    const file = input.file && here.pathInTree(input.file);
    const keep = (event: RecordedEvent): boolean => !file || mentionsFile(event, file);
    const found = yield* withJournal((journal) =>
      journal.reading(new Catalog(BUILT_IN_EVENTS)).newest(filter, limit + 1, keep),
    );
    return { events: found.slice(-limit), hasMore: found.length > limit };
  },
  text: ({ events }, { format = "text" }) => events.map(FORMATS[format]).join("\n"),
  notice: ({ events, hasMore }) => {
    if (hasMore) return `These are the newest ${events.length}. Add --all for every event.`;
    return events.length === 0 ? "No events match." : null;
  },
});
