import { BUILT_IN_EVENTS } from "../../../projections/catalog.js";
import type { RecordedEvent } from "../../../projections/kernel/event.js";
import { minute, oneLine } from "../../../projections/kernel/text.js";
import { eventText } from "../../../projections/log/timeline.js";
import type { FileChange } from "../../../projections/shared/paths.js";
import { lookKey, looks } from "../../../projections/team/edits.js";
import { ChangesSeen } from "../../../projections/team/events.js";
import { Catalog } from "../../engine/replay/catalog.js";
import type { Journal } from "../../engine/replay/journal.js";
import { CurrentLedger, type OpGen, query, record, withJournal, workspace } from "../../operation/context.js";
import { count, flag } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { changesSince, currentTree, markTree } from "../evidence/trees.js";

export interface Changes {
  /** When you last looked. Null if you never have, and then `events` are the newest few. */
  readonly since: string | null;
  /** What others have recorded, oldest first. */
  readonly events: readonly RecordedEvent[];
  /** Whether a further look would show more. */
  readonly hasMore: boolean;
  /** What differs in this worktree. Null at your first look here. */
  readonly files: readonly FileChange[] | null;
}

const DEFAULT_LIMIT = 50;
/** A first look reads this many times its limit. Without a bound, a lone actor would scan the whole log. */
const FIRST_LOOK_REACH = 10;
const MAX_FILES_SHOWN = 50;
/** Bookkeeping events, which are not shown. */
const QUIET_TYPES = ["message.read", "task.renewed"];

/** Up to `limit + 1` events after `after`, or with no earlier look the newest `limit`. */
async function news(
  journal: Journal,
  after: string | null | undefined,
  at: string,
  limit: number,
): Promise<RecordedEvent[]> {
  const isNews = ({ actor, type }: RecordedEvent): boolean =>
    actor !== journal.author.actor && !QUIET_TYPES.includes(type);
  const reading = journal.reading(new Catalog(BUILT_IN_EVENTS));
  if (after === undefined)
    return (await reading.newest({ at }, FIRST_LOOK_REACH * limit, () => true)).filter(isNews).slice(-limit);
  let events: RecordedEvent[] = [];
  for await (const batch of reading.batches({ after: after ?? undefined, at })) {
    events = events.concat(batch.filter(isNews));
    if (events.length > limit) break;
  }
  return events;
}

export const changes = defineOperation({
  name: "changes",
  description: "Show what others have recorded, and which files differ, since you last looked",
  example: "cairn changes",
  mcp: true,
  input: {
    peek: flag("do not count this as a look"),
    limit: count(`at most this many events (default: ${DEFAULT_LIMIT})`),
  },
  *run({ peek, limit = DEFAULT_LIMIT }): OpGen<Changes> {
    const here = yield* workspace;
    const { actor } = (yield* CurrentLedger).journal.author;
    const [last, lastHere] = yield* query({ looks }, (states) =>
      ["", here.worktree].map((worktree) => states.looks.get(lookKey(actor, worktree))),
    );
    const head = yield* withJournal((journal) => journal.head("work"));
    const found =
      head === null ? [] : yield* withJournal((journal) => news(journal, last?.through, head, limit));
    const [events, hasMore] = [found.slice(0, limit), found.length > limit];
    const tree = yield* currentTree(here);
    const files = yield* changesSince(lastHere?.tree ?? null, tree);
    if (!peek) {
      const through = hasMore ? (events.at(-1) as RecordedEvent).id : head;
      yield* record(ChangesSeen, { worktree: here.worktree, through, tree: yield* markTree(tree) });
    }
    return { since: last?.at ?? null, events, hasMore, files };
  },
  text: ({ since, events, files }) => {
    const changed = (files ?? []).map(({ change, path }) => oneLine(`${change} ${path}`));
    const more = changed.length > MAX_FILES_SHOWN ? [`… and more: --json has all ${changed.length}`] : [];
    const lines = [...events.map(eventText), ...changed.slice(0, MAX_FILES_SHOWN), ...more];
    const heading = since === null ? "This is your first look" : `Since ${minute(since)}`;
    return lines.length === 0 ? `${heading}: nothing new.` : [`${heading}:`, ...lines].join("\n");
  },
  notice: ({ hasMore }) => (hasMore ? "There is more. Look again." : null),
});
