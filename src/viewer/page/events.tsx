// Events: one on a line, and some in full in a dialog.

import type { VNode } from "preact";
import { useContext, useLayoutEffect, useRef } from "preact/hooks";
import { clip, printable } from "../../../projections/kernel/text.js";
import type { EventRow } from "../../../projections/report/rows.js";
import { Badge, type Parent, ShowOrigin, second } from "./parts.js";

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
      <span class="actor">{printable(row.actor)}</span>
      <code>{printable(row.type)}</code>
      <span class="text">{row.text}</span>
    </button>
  );
}

export function EventInFull({
  row,
  isOpen,
  children,
}: Parent & { readonly row: EventRow; readonly isOpen: boolean }): VNode {
  const { id, type, at, actor, session, erased, text, data } = row;
  return (
    <article class="item">
      <div class="line">
        <code>{printable(type)}</code>
        {erased && <Badge of="erased" />}
        {children}
      </div>
      <p>{text}</p>
      <p class="detail">{printable([second(at), actor, session ?? [], id].flat().join(" · "))}</p>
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
          <span>{printable(clip(title, 200))}</span>
          <button type="button" onClick={() => dialog.current?.close()}>
            Close
          </button>
        </div>
        {children}
      </div>
    </dialog>
  );
}
