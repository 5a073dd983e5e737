// Only the rows in sight exist. A browser caps an element's height, so a long list's scroll bar is scaled.
import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { LOG_NAMES } from "../../../../projections/kernel/event.js";
import { EventLine } from "../events.js";
import { Empty, plural, Text } from "../parts.js";
import { adjust, go, useView } from "./address.js";
import { AnswerBox } from "./answer-box.js";
import { useAnswer } from "./api.js";
import { Hint } from "./commands.js";
import { Filter, sessionLabel, tallied } from "./filter.js";
import type { PageQuery } from "./request.js";

const ROW_PX = 34;
const MAX_HEIGHT_PX = 8_000_000;
/** Rows are fetched in steps of this many, with a step to spare on each side. */
const STEP = 100;

export function HistoryPanel(): VNode {
  const { at, actor, session, type, log, about } = useView();
  const { answer: facets } = useAnswer("facets", { at });
  const { answer: sessions } = useAnswer("sessions", { at, actor });
  const filter = { actor, session, type, log, about };
  return (
    <section class="card fill">
      <div class="filters">
        <Filter name="actor" label="Agent" choices={tallied(facets?.actor)} clears={["session", "top"]} />
        <Filter
          name="session"
          label="Session"
          choices={sessions?.map((one) => [one.id, sessionLabel(one)]) ?? []}
          clears={["top"]}
        />
        <Filter name="type" label="Type" choices={tallied(facets?.type)} clears={["top"]} />
        <Filter name="log" label="Log" choices={LOG_NAMES.map((name) => [name, name])} clears={["top"]} />
        {about && (
          <button type="button" onClick={() => go({ about: undefined, top: undefined })}>
            Only about <Text of={about} /> ✕
          </button>
        )}
      </div>
      <EventList key={JSON.stringify(filter)} query={{ ...filter, at }} />
    </section>
  );
}

function EventList({ query }: { readonly query: PageQuery }): VNode {
  const scroller = useRef<HTMLElement>(null);
  const [roomPx, setRoomPx] = useState(0);
  // The top row's number, counted from the oldest so that new events do not move it. Null follows the newest.
  const top = Number.parseInt(useView().top ?? "", 10) || null;
  const end = top === null ? undefined : (Math.ceil(top / STEP) + 1) * STEP;
  const asked = useAnswer("history", { ...query, end, limit: 3 * STEP });
  const { total = 0, start = 0, rows = [] } = asked.answer ?? {};
  const heightPx = Math.min(total * ROW_PX, MAX_HEIGHT_PX);
  const inSight = Math.floor(roomPx / ROW_PX);
  const hidden = Math.max(total - inSight, 0);
  const first = Math.min(Math.max(top ?? total, total - hidden), total);

  const onScroll = (): void => {
    const { scrollTop, scrollHeight, clientHeight } = scroller.current as HTMLElement;
    const row = total - Math.round((scrollTop / (scrollHeight - clientHeight)) * hidden);
    adjust({ top: scrollTop < 1 ? undefined : String(row) });
  };
  useLayoutEffect(() => {
    const element = scroller.current;
    if (element && roomPx > 0 && hidden > 0)
      element.scrollTop = ((total - first) / hidden) * (element.scrollHeight - element.clientHeight);
  }, [total, roomPx]);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setRoomPx(entry?.contentRect.height ?? 0));
    if (scroller.current) observer.observe(scroller.current);
    return () => observer.disconnect();
  }, [asked.answer === null]);

  const isFiltered = Object.values(query).some(Boolean);
  const numbers = Array.from({ length: Math.min(inSight + 1, first) }, (_, index) => first - 1 - index);
  return (
    <AnswerBox asked={asked}>
      {() => (
        <>
          <p class="detail">{plural(total, "event")}, newest first</p>
          {total === 0 && isFiltered && <Empty>No event meets all of these filters.</Empty>}
          {total === 0 && !isFiltered && <Hint command="cairn install claude">Nothing is recorded yet.</Hint>}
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
