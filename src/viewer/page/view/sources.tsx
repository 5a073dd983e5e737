// The drawer with the events behind an item.
import type { VNode } from "preact";
import type { EventRow } from "../../../../projections/report/rows.js";
import { Drawer, EventInFull } from "../events.js";
import { Empty, type EventOrigin, thousands } from "../parts.js";
import { go, Link, NO_DRAWER, useView, type View } from "./address.js";
import { AnswerBox } from "./answer-box.js";
import { useAnswer } from "./api.js";
import { RunInFull } from "./output.js";
import { SLIDER_ID } from "./slider.js";

const NO_FILTERS: View = {
  actor: undefined,
  session: undefined,
  type: undefined,
  log: undefined,
  top: undefined,
};

export function drawerFor({ ids = [], about }: EventOrigin): View {
  return { events: ids.filter(Boolean).join() || undefined, of: about };
}

/** Stored text stays out of the address, so only the item that was `clicked` can give a title. */
export function Sources({ clicked }: { readonly clicked: EventOrigin | null }): VNode | null {
  const { events, of } = useView();
  if ((events ?? of) === undefined) return null;
  const known = clicked && drawerFor(clicked);
  const title = clicked && known?.events === events && known?.of === of ? clicked.title : "Events";
  return (
    <Drawer title={title} onClose={() => go(NO_DRAWER)}>
      <SourceList />
    </Drawer>
  );
}

function travelTo(at: string): void {
  go({ at, ...NO_DRAWER });
  // The button that has the focus goes away with the drawer.
  setTimeout(() => document.getElementById(SLIDER_ID)?.focus());
}

/** The receipt whose output to offer. Its details offer that too, unless the receipt may be listed beside them. */
function receiptIn({ id, type, data, undecoded }: EventRow, isAlone: boolean): string | null {
  if (undecoded) return null;
  if (type === "_check.detailed" && isAlone) return (data as { readonly receipt: string }).receipt;
  return type === "check.ran" ? id : null;
}

function SourceList(): VNode {
  const { events: ids, of: about, at } = useView();
  return (
    <AnswerBox asked={useAnswer("sources", { ids, about, at })}>
      {({ rows, start }) => (
        <>
          {rows.length === 0 && <Empty>No event is about this yet.</Empty>}
          {start > 0 && (
            <Empty>
              {thousands(start)} older events are left out.{" "}
              <Link to={{ ...NO_FILTERS, tab: "history", about }}>See all in History</Link>
            </Empty>
          )}
          {rows.map((row) => {
            const receipt = receiptIn(row, rows.length === 1);
            const actions = (
              <span class="actions">
                {row.session && <Link to={{ tab: "sessions", story: row.session }}>Its session</Link>}
                <button type="button" onClick={() => travelTo(row.id)}>
                  View as of this
                </button>
              </span>
            );
            return (
              <EventInFull
                key={row.id}
                row={row}
                isOpen={rows.length === 1 && receipt === null}
                actions={actions}
              >
                {receipt !== null && <RunInFull id={receipt} isOpen={rows.length === 1} />}
              </EventInFull>
            );
          })}
        </>
      )}
    </AnswerBox>
  );
}
