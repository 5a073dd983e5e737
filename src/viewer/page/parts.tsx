// The small pieces of both pages. Stored text only ever becomes a text node.
import { type ComponentChildren, createContext, type VNode } from "preact";
import { useContext } from "preact/hooks";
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
  good: "fresh verified completed finished approved answered intact trusted passed added",
  busy: "in_progress claimed open ready running changed",
  warn: "stale unverified overridden weakened unreviewed candidate expired lapsed medium watch review proof repaired unknown interrupted waiting",
  bad: "failed blocked blocking high damaged erased timed_out stuck denied",
};

export function toneOf(state: string): string {
  return Object.entries(TONES).find(([, words]) => words.split(" ").includes(state))?.[0] ?? "plain";
}

export function Badge({ of, children }: Parent & { readonly of: string }): VNode {
  return <span class={`badge ${toneOf(of)}`}>{children ?? of.replace("_", " ")}</span>;
}

export function Card({
  title,
  count,
  children,
}: Parent & { readonly title: string; readonly count?: number | undefined }): VNode {
  return (
    <section class="card" aria-label={title}>
      <h2>
        {title} {count ? <span class="count">{thousands(count)}</span> : null}
      </h2>
      {children}
    </section>
  );
}

export function Empty({ children }: Parent): VNode {
  return <p class="empty">{children}</p>;
}

/** Stored text. Its direction is its own, and does not reorder what is around it. */
export function Text({ of }: { readonly of: string }): VNode {
  return <bdi>{printable(of)}</bdi>;
}

/** An item's title, which opens the events that produced it. */
export function Title(origin: EventOrigin): VNode {
  const show = useContext(ShowOrigin);
  return (
    <button type="button" class="title" aria-haspopup="dialog" onClick={() => show(origin)}>
      <Text of={origin.title} />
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

type Fact = string | VNode | false | null | undefined;

/** One line of facts. Those that are false or empty are left out, and with none there is no line. */
export function Detail({
  label,
  text,
  isWarning,
}: {
  readonly label?: string | undefined;
  readonly text: Fact | readonly Fact[];
  readonly isWarning?: boolean;
}): VNode | null {
  const facts = [text].flat().filter(Boolean);
  if (facts.length === 0) return null;
  return (
    <p class={isWarning ? "detail warning" : "detail"}>
      {label && `${label}: `}
      {facts.map((fact, index) => (
        <>
          {index > 0 && " · "}
          {typeof fact === "string" ? <Text of={fact} /> : fact}
        </>
      ))}
    </p>
  );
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
