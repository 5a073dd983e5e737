// The whole view is in the address, so a reload, a pasted link and Back all show the same.
import type { VNode } from "preact";
import type { Parent } from "../parts.js";
import { Store, useStore } from "./store.js";

type HistoryKey = "actor" | "session" | "type" | "log" | "about" | "top";
/** `events` and `of` are the ids and the subject of the events in the drawer. */
type DrawerKey = "events" | "of";
export type ViewKey =
  "tab" | "at" | "theme" | "q" | "workflow" | "story" | "show" | "node" | "finding" | HistoryKey | DrawerKey;
export type View = { readonly [Key in ViewKey]?: string | undefined };

export const NO_DRAWER: View = { events: undefined, of: undefined };
/** Browsers limit how often the address may change, and a drag would pass that. */
const SETTLE_MS = 200;

const view = new Store(viewInAddress());
let settling: ReturnType<typeof setTimeout> | undefined;
addEventListener("hashchange", () => {
  clearTimeout(settling);
  view.set(viewInAddress());
});

function viewInAddress(): View {
  return Object.fromEntries([...new URLSearchParams(location.hash.slice(1))].filter(([, value]) => value));
}

function changed(changes: View): Record<string, string> {
  const entries = Object.entries({ ...view.value, ...changes });
  return Object.fromEntries(entries.filter((entry): entry is [string, string] => Boolean(entry[1])));
}

function hashOf(changes: View): string {
  return `#${new URLSearchParams(changed(changes))}`;
}

function settle(): void {
  clearTimeout(settling);
  history.replaceState(null, "", hashOf({}));
}

export function useView(): View {
  return useStore(view);
}

/** A step that Back undoes. */
export function go(changes: View): void {
  settle();
  history.pushState(null, "", hashOf(changes));
  view.set(changed(changes));
}

/** A drag, a scroll or a key press, which is no step of its own. */
export function adjust(changes: View): void {
  view.set(changed(changes));
  clearTimeout(settling);
  settling = setTimeout(settle, SETTLE_MS);
}

/** Leaves the search and the drawer. */
export function Link({
  to,
  isCurrent,
  children,
}: Parent & { readonly to: View; readonly isCurrent?: boolean | undefined }): VNode {
  useView();
  return (
    <a href={hashOf({ q: undefined, ...NO_DRAWER, ...to })} aria-current={isCurrent} onClick={settle}>
      {children}
    </a>
  );
}
