// Events: one on a line, and some in full in a dialog.

import type { VNode } from "preact";
import { useContext, useLayoutEffect, useRef } from "preact/hooks";
import { clip, printable } from "../../../projections/kernel/text.js";
import type { EventRow } from "../../../projections/report/rows.js";
import { Badge, Detail, type Parent, ShowOrigin, second, Text } from "./parts.js";

export function EventLine({ row }: { readonly row: EventRow | undefined }): VNode {
  const show = useContext(ShowOrigin);
  if (row === undefined) return <button type="button" class="event" aria-label="Loading" />;
  return (
    <button
      type="button"
      class="event"
      aria-haspopup="dialog"
      onClick={() => show({ title: row.type, ids: [row.id] })}
    >
      <time>{second(row.at)}</time>
      <bdi class="actor" title={printable(row.actor)}>
        {printable(row.actor)}
      </bdi>
      <code>{printable(row.type)}</code>
      <bdi class="text">{row.text}</bdi>
    </button>
  );
}

export function EventInFull({
  row,
  isOpen,
  actions,
  children,
}: Parent & { readonly row: EventRow; readonly isOpen: boolean; readonly actions?: VNode }): VNode {
  const { id, type, at, actor, session, erased, text, data } = row;
  return (
    <article class="item">
      <div class="line">
        <code>{printable(type)}</code>
        {erased && <Badge of="erased" />}
        {actions}
      </div>
      <p>
        <Text of={text} />
      </p>
      <Detail text={[second(at), actor, session, id]} />
      {children}
      <details open={isOpen}>
        <summary>Data</summary>
        <pre>{printable(JSON.stringify(data, null, 2))}</pre>
      </details>
    </article>
  );
}

export function Drawer({
  title,
  onClose,
  children,
}: Parent & { readonly title: string; onClose(): void }): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: the click is on the backdrop, and Escape does the same
    <dialog
      ref={dialog}
      aria-label="Events"
      onClose={onClose}
      onClick={({ target }) => target === dialog.current && dialog.current?.close()}
    >
      <div class="sheet">
        <div class="line goal">
          <Text of={clip(title, 200)} />
          <button type="button" onClick={() => dialog.current?.close()}>
            Close
          </button>
        </div>
        {children}
      </div>
    </dialog>
  );
}
