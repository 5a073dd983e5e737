import type { JudgedMemory } from "../../../projections/memory/trust.js";
import type { Steps } from "../../operation/context.js";
import { op } from "../../operation/context.js";
import type { PanelQuery } from "../../operation/feature.js";
import { list as listMemories } from "../memory/list.js";
import type { Docket } from "./decisions.js";
import { list as listDecisions } from "./decisions.js";

export interface KnowledgePanel extends Docket {
  readonly memories: readonly JudgedMemory[];
}

export const knowledge = op(function* ({ at, ...query }: PanelQuery): Steps<KnowledgePanel> {
  const all = query.all !== undefined;
  return { ...(yield* listDecisions.run({ all, at })), ...(yield* listMemories.run({ all, at })) };
});
