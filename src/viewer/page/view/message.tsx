import type { VNode } from "preact";
import type { Handoff, Note } from "../../../../projections/handoff/state.js";
import { minute } from "../../../../projections/kernel/text.js";
import { Badge, Detail, Item, type Parent } from "../parts.js";

export function MessageItem({ message, children }: Parent & { readonly message: Handoff | Note }): VNode {
  const { id, attention, files, risks, actor, at } = message;
  const isHandoff = "next" in message;
  return (
    <Item
      title={isHandoff ? message.summary : message.text}
      ids={[id]}
      badge={attention !== "note" && <Badge of={attention} />}
    >
      <Detail label="Next" text={isHandoff && message.next} />
      <Detail label="Risks" text={risks} isWarning />
      <Detail label="Files" text={files} />
      <Detail label={isHandoff ? "Handed off by" : "Noted by"} text={[actor, minute(at)]} />
      {children}
    </Item>
  );
}
