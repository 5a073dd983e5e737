import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { thousands } from "./parts.js";

const AT_FIRST = 100;

/** The start of a list that may be too long to draw, and a button for more. */
export function Some<Entry>({
  items,
  children,
}: {
  readonly items: readonly Entry[];
  children(item: Entry): VNode;
}): VNode {
  const [most, setMost] = useState(AT_FIRST);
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
