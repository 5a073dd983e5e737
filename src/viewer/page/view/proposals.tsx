// Memories and decisions, each with the commands that review it if it has not been reviewed.
import type { VNode } from "preact";
import { reviewWithReason } from "../../../../projections/decisions/review.js";
import { counted, minute } from "../../../../projections/kernel/text.js";
import type { DoubtedDecision, JudgedMemory } from "../../../../projections/memory/trust.js";
import { caveatsOf } from "../../../../projections/memory/views.js";
import { decisionOffers, memoryOffers } from "../../../../projections/report/offers.js";
import type { KnowledgeLists } from "../../../features/recall/panel.js";
import { DecisionItem } from "../items.js";
import { Badge, Detail, Item } from "../parts.js";
import { Offers } from "./commands.js";

type Replaced = Pick<KnowledgeLists, "replaced">;

export function ProposedDecision({
  decision,
  replaced,
}: Replaced & { readonly decision: DoubtedDecision }): VNode {
  return (
    <DecisionItem decision={decision} replaces={replaced[decision.supersedes ?? ""]}>
      <Offers offers={decisionOffers(decision)} />
    </DecisionItem>
  );
}

export function ProposedMemory({ memory, replaced }: Replaced & { readonly memory: JudgedMemory }): VNode {
  const { id, text, kind, status, scope, audience, files, sources, supersedes, review, actor, at } = memory;
  const caveats = caveatsOf(memory);
  const facts = [
    kind,
    scope !== "project" && `for ${scope} ${audience}`,
    sources.length > 0 && `from ${counted(sources.length, "source")}`,
  ];
  const badge = (
    <>
      {caveats.length > 0 && <Badge of="stale" />} <Badge of={status} />
    </>
  );
  return (
    <Item title={text} ids={[id, review?.id, supersedes, memory.supersededBy, ...sources]} badge={badge}>
      <Detail label="Replaces" text={supersedes && (replaced[supersedes] ?? supersedes)} isWarning />
      <Detail label="Files" text={files} />
      <Detail label="Stale" text={caveats} isWarning />
      <Detail label="Proposed by" text={[actor, minute(at), ...facts]} />
      <Detail label="Reviewed" text={reviewWithReason(review)} />
      <Offers offers={memoryOffers(memory)} />
    </Item>
  );
}
