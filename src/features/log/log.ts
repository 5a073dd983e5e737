import * as Schema from "effect/Schema";
import { type AgentSession, sessionText } from "../../../projections/activity/sessions.js";
import { BUILT_IN_EVENTS } from "../../../projections/catalog.js";
import type { RecordedEvent } from "../../../projections/kernel/event.js";
import { printable } from "../../../projections/kernel/text.js";
import { eventMarkdown, eventText, mentionsFile } from "../../../projections/log/timeline.js";
import { isUnder } from "../../../projections/shared/paths.js";
import { chosenWorkflow, WORKFLOW_VIEWS } from "../../../projections/workflow/roster.js";
import { Catalog } from "../../engine/replay/catalog.js";
import { type OpGen, query, withJournal, workspace } from "../../operation/context.js";
import { at, count, flag, list, optionalText, time } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { sessionsMatching } from "../activity/sessions.js";
import { eventsOf } from "../workflow/events.js";

export interface Logged {
  /** Oldest first. */
  readonly events: readonly RecordedEvent[];
  /** Whether older events match too. */
  readonly hasMore: boolean;
  /** In place of the events, if they were asked for. */
  readonly sessions?: readonly AgentSession[];
  /** Whether agents' activity is on record, and was left out. */
  readonly hasActivity: boolean;
}

const DEFAULT_LIMIT = 50;

const FORMATS = { text: eventText, md: eventMarkdown, jsonl: jsonLine };

function jsonLine(value: object): string {
  return printable(JSON.stringify(value));
}

export const log = defineOperation({
  name: "log",
  description: "List events, oldest first",
  example: "cairn log --type check.ran --since 2027-01-02 --format jsonl",
  mcp: true,
  isReadOnly: true,
  input: {
    types: list("only events of this type"),
    actor: optionalText("only events by this actor"),
    workflow: optionalText("only events of this workflow"),
    session: optionalText("only events of this session of an agent, from both logs"),
    sessions: flag("sum up each session of an agent, in place of events"),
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
  *run(input): OpGen<Logged> {
    const { types, actor, since, until, all, session } = input;
    const limit = input.limit ?? (all ? Number.POSITIVE_INFINITY : DEFAULT_LIMIT);
    const here = yield* workspace;
    const file = input.file && here.pathInTree(input.file);
    if (input.sessions) {
      const matching = yield* withJournal((journal) => sessionsMatching(journal, input));
      const found = matching.filter(({ edited }) => !file || edited.some((path) => isUnder(path, file)));
      return { events: [], sessions: found.slice(-limit), hasMore: found.length > limit, hasActivity: false };
    }
    const choice = { ...here.place, workflow: input.workflow };
    const owner =
      input.workflow && (yield* query(WORKFLOW_VIEWS, (states) => chosenWorkflow(states, choice)));
    const filter = {
      types,
      actor,
      since,
      until,
      at: input.at,
      session,
      keepsForeign: true,
      log: all || session ? "all" : undefined,
      ...(owner && eventsOf(owner)),
    } as const;
    const keep = (event: RecordedEvent): boolean => !file || mentionsFile(event, file);
    const found = yield* withJournal((journal) =>
      journal.reading(new Catalog(BUILT_IN_EVENTS)).newest(filter, limit + 1, keep),
    );
    const isWorkOnly = filter.log === undefined && types === undefined;
    const left = isWorkOnly ? yield* withJournal(({ store }) => store.chains(["activity"])) : [];
    return { events: found.slice(-limit), hasMore: found.length > limit, hasActivity: left.length > 0 };
  },
  text: ({ events, sessions }, { format = "text" }) =>
    (sessions?.map(format === "jsonl" ? jsonLine : sessionText) ?? events.map(FORMATS[format])).join("\n"),
  notice: ({ events, sessions, hasMore, hasActivity }) => {
    const [{ length }, noun] = sessions === undefined ? [events, "event"] : [sessions, "session"];
    const remarks = [
      hasMore && `These are the newest ${length}. Add --all for every ${noun}.`,
      length === 0 && `No ${noun}s match.`,
      hasActivity && "For what agents did, add --sessions or --all.",
    ];
    return remarks.filter(Boolean).join(" ");
  },
});
