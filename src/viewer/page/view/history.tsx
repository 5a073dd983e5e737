// Only the rows in sight exist. A browser caps an element's height, so a long list's scroll bar is scaled.
import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { clip, printable } from "../../../../projections/kernel/text.js";
import type { FacetCount } from "../../history.js";
import { EventLine } from "../events.js";
import { Empty, plural, thousands } from "../parts.js";
import { AnswerBox } from "./answer-box.js";
import { type PageQuery, useAnswer, type Viewpoint } from "./api.js";

const ROW_PX = 34;
const MAX_HEIGHT_PX = 8_000_000;
/** Rows are fetched in steps of this many, with a step to spare on each side. */
const STEP = 100;
const FILTERS = { actor: "Agent", session: "Session", type: "Type" } as const;

export function HistoryPanel({ at, revision }: Viewpoint): VNode {
  const [filter, setFilter] = useState<PageQuery>({});
  const { answer: facets } = useAnswer("facets", { at }, revision);
  const choice = (name: string, label: string, tally: FacetCount): VNode => (
    <label key={name}>
      {label}
      <select
        value={filter[name] ?? ""}
        onChange={({ currentTarget }) => setFilter({ ...filter, [name]: currentTarget.value })}
      >
        <option value="">All</option>
        {filter[name] && tally.every(([text]) => text !== filter[name]) && <option>{filter[name]}</option>}
        {tally.map(([text, events]) => (
          <option key={text} value={text}>
            {printable(clip(text, 40))} {events > 0 && `(${thousands(events)})`}
          </option>
        ))}
      </select>
    </label>
  );
  return (
    <section class="card fill">
      <div class="filters">
        {Object.entries(FILTERS).map(([name, label]) => {
          const tally = facets?.[name as keyof typeof FILTERS] ?? [];
          return choice(name, label, name === "session" ? tally : tally.toSorted());
        })}
        {choice("log", "Log", [
          ["work", 0],
          ["activity", 0],
        ])}
      </div>
      <EventList key={JSON.stringify(filter)} query={{ ...filter, at }} revision={revision} />
    </section>
  );
}

function EventList({ query, revision }: { readonly query: PageQuery; readonly revision: number }): VNode {
  const scroller = useRef<HTMLElement>(null);
  // The top row's number, counted from the oldest so that new events do not move it. Null follows the newest.
  const [top, setTop] = useState<number | null>(null);
  const end = top === null ? undefined : (Math.ceil(top / STEP) + 1) * STEP;
  const asked = useAnswer("history", { ...query, end, limit: 3 * STEP }, revision);
  const { total = 0, start = 0, rows = [] } = asked.answer ?? {};
  const heightPx = Math.min(total * ROW_PX, MAX_HEIGHT_PX);
  const inSight = Math.floor((scroller.current?.clientHeight || innerHeight) / ROW_PX);
  const hidden = Math.max(total - inSight, 0);
  const first = Math.min(Math.max(top ?? total, total - hidden), total);

  const onScroll = (): void => {
    const { scrollTop, scrollHeight, clientHeight } = scroller.current as HTMLElement;
    setTop(scrollTop < 1 ? null : total - Math.round((scrollTop / (scrollHeight - clientHeight)) * hidden));
  };
  useLayoutEffect(() => {
    const element = scroller.current;
    if (element && hidden > 0)
      element.scrollTop = ((total - first) / hidden) * (element.scrollHeight - element.clientHeight);
  }, [total]);

  const isFiltered = Object.values(query).some(Boolean);
  const numbers = Array.from({ length: Math.min(inSight + 1, first) }, (_, index) => first - 1 - index);
  return (
    <AnswerBox asked={asked}>
      {() => (
        <>
          <p class="detail">{plural(total, "event")}, newest first</p>
          {total === 0 && isFiltered && <Empty>No event meets all of these filters.</Empty>}
          {total === 0 && !isFiltered && (
            <Empty command="cairn install claude">
              Nothing is recorded yet. To record what an agent does:
            </Empty>
          )}
          <section
            class="scroller"
            ref={scroller}
            onScroll={onScroll}
            // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls by keyboard
            tabIndex={0}
            aria-label="Events, newest first"
          >
            <div style={{ height: `${heightPx}px` }}>
              <div class="events sticky">
                {numbers.map((number, slot) => (
                  // Keyed by their slot, so that the focus outlives a scroll.
                  <EventLine key={slot} row={rows[number - start]} />
                ))}
              </div>
            </div>
          </section>
        </>
      )}
    </AnswerBox>
  );
}
