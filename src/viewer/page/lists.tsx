// Lists that may be too long to draw. Each says how much it leaves out.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Card, thousands } from "./parts.js";

interface ListProps<Entry> {
  readonly items: readonly Entry[];
  /** How many to draw at first. */
  readonly first?: number;
  children(item: Entry): VNode;
}

export function More({ others, onClick }: { readonly others: number; onClick(): void }): VNode | null {
  if (others <= 0) return null;
  return (
    <button type="button" class="more" onClick={onClick}>
      Show more of the other {thousands(others)}
    </button>
  );
}

export function LongList<Entry>({ items, first = 100, children }: ListProps<Entry>): VNode {
  const [most, setMost] = useState(first);
  return (
    <>
      <ul>{items.slice(0, most).map(children)}</ul>
      <More others={items.length - most} onClick={() => setMost(most * 4)} />
    </>
  );
}

/** A card with a list, or nothing if the list is empty. */
export function Listing<Entry>({
  title,
  ...list
}: ListProps<Entry> & { readonly title: string }): VNode | null {
  if (list.items.length === 0) return null;
  return (
    <Card title={title} count={list.items.length}>
      <LongList {...list} />
    </Card>
  );
}
