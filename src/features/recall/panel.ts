import type { JudgedMemory } from "../../../projections/memory/trust.js";
import { type OpGen, op } from "../../operation/context.js";
import type { PanelQuery } from "../../operation/feature.js";
import { list as listMemories } from "../memory/list.js";
import { type DecisionList, list as listDecisions } from "./decisions.js";

export interface KnowledgeLists extends DecisionList {
  readonly memories: readonly JudgedMemory[];
}

export const knowledge = op(function* ({ at, ...query }: PanelQuery): OpGen<KnowledgeLists> {
  const all = query.all !== undefined;
  return { ...(yield* listDecisions.run({ all, at })), ...(yield* listMemories.run({ all, at })) };
});
