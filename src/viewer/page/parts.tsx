// The small pieces of both pages. Stored text only ever becomes a text node.
import { type ComponentChildren, createContext, type VNode } from "preact";
import { useContext, useState } from "preact/hooks";
import { printable } from "../../../projections/kernel/text.js";

/** The events behind an item, by id or by subject. */
export interface EventOrigin {
  readonly title: string;
  readonly ids?: readonly (string | null | undefined)[];
  readonly about?: string;
}

export interface Parent {
  readonly children?: ComponentChildren;
}

export const ShowOrigin = createContext<(origin: EventOrigin) => void>(() => {});

const TONES = {
  good: "fresh verified completed finished approved answered intact trusted passed",
  busy: "in_progress claimed open ready",
  warn: "stale unverified overridden weakened unreviewed candidate expired lapsed medium watch review proof untrusted",
  bad: "failed blocked blocking high damaged erased timed_out",
};

export function Badge({ of, children }: Parent & { readonly of: string }): VNode {
  const [tone = "plain"] = Object.entries(TONES).find(([, words]) => words.split(" ").includes(of)) ?? [];
  return <span class={`badge ${tone}`}>{children ?? of.replace("_", " ")}</span>;
}

export function Card({
  title,
  count,
  children,
}: Parent & { readonly title: string; readonly count?: number }): VNode {
  return (
    <section class="card" aria-label={title}>
      <h2>
        {title} {count ? <span class="count">{thousands(count)}</span> : null}
      </h2>
      {children}
    </section>
  );
}

export function Empty({ command, children }: Parent & { readonly command?: string }): VNode {
  return (
    <p class="empty">
      {children} {command && <code>{command}</code>}
    </p>
  );
}

/** An item's title, which opens the events that produced it. */
export function Title(origin: EventOrigin): VNode {
  const show = useContext(ShowOrigin);
  return (
    <button type="button" class="title" aria-haspopup="dialog" onClick={() => show(origin)}>
      {printable(origin.title)}
    </button>
  );
}

export function Item({
  badge,
  children,
  ...origin
}: Parent & EventOrigin & { readonly badge: ComponentChildren }): VNode {
  return (
    <li class="item">
      <div class="line">
        <Title {...origin} />
        <span class="badges">{badge}</span>
      </div>
      {children}
    </li>
  );
}

export function Detail({
  text,
  isWarning,
}: {
  readonly text: string | false | null | undefined;
  readonly isWarning?: boolean;
}): VNode | null {
  return text ? <p class={isWarning ? "detail warning" : "detail"}>{printable(text)}</p> : null;
}

export function thousands(count: number): string {
  return count.toLocaleString("en-US");
}

export function plural(count: number, noun: string): string {
  return `${thousands(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** A stored time in UTC, as the CLI gives it. */
export function second(at: string): string {
  return `${printable(at).slice(0, 19).replace("T", " ")}Z`;
}

export function Logo(): VNode {
  return (
    <svg class="logo" viewBox="0 0 24 24" aria-hidden="true">
      <ellipse cx="12" cy="19" rx="10" ry="4" />
      <ellipse cx="11" cy="11" rx="7" ry="3" />
      <ellipse cx="12" cy="4.5" rx="4" ry="2.5" />
    </svg>
  );
}

const INITIAL_ROWS = 100;

export interface ListProps<Entry> {
  readonly items: readonly Entry[];
  children(item: Entry): VNode;
}

/** The start of a list that may be too long to draw, and a button for more. */
export function LongList<Entry>({ items, children }: ListProps<Entry>): VNode {
  const [most, setMost] = useState(INITIAL_ROWS);
  return (
    <>
      <ul>{items.slice(0, most).map(children)}</ul>
      {items.length > most && (
        <button type="button" onClick={() => setMost(most * 4)}>
          Show more of the other {thousands(items.length - most)}
        </button>
      )}
    </>
  );
}
