import { decisionsWith } from "../../../projections/decisions/state.js";
import { memoriesWith } from "../../../projections/memory/state.js";
import { type JudgedMemory, withDoubts } from "../../../projections/memory/trust.js";
import { type OpGen, op, workspace } from "../../operation/context.js";
import type { PanelQuery } from "../../operation/feature.js";
import { consult, memoriesFound } from "../memory/knowledge.js";
import { list as listMemories } from "../memory/list.js";
import { type DecisionList, list as listDecisions } from "./decisions.js";

export interface KnowledgeLists extends DecisionList {
  readonly memories: readonly JudgedMemory[];
  /** By id, the text of each memory or decision that one of these supersedes. */
  readonly replaced: Readonly<Record<string, string>>;
}

/** `show` is `all` for every status, or `proposals` for what has not been reviewed. */
export const knowledge = op(function* ({ at, show }: PanelQuery): OpGen<KnowledgeLists> {
  const [all, isProposals] = [show === "all", show === "proposals"];
  const { memories } = yield* listMemories.run({ all, status: isProposals ? "candidate" : undefined, at });
  const listed = yield* listDecisions.run({ all, at });
  const decisions = listed.decisions.filter(({ status }) => !isProposals || status === "unreviewed");
  const ids = [...memories, ...decisions].flatMap(({ supersedes }) => supersedes ?? []);
  const olderMemories = yield* memoriesFound(yield* workspace, (index) => memoriesWith(index, ids), at);
  const olderDecisions = yield* consult(
    (known) => decisionsWith(known.decisionIndex, ids).map((one) => withDoubts(known, one)),
    at,
  );
  const replaced = Object.fromEntries([
    ...olderMemories.map(({ id, text }) => [id, text]),
    ...olderDecisions.map(({ id, title }) => [id, title]),
  ]);
  return { ...listed, decisions, memories, replaced };
});
