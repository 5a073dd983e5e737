// What each panel shows. It all comes from the operations that the CLI and the SDK call.
import { basename } from "node:path";
import * as Effect from "effect/Effect";
import type { Question } from "../../projections/decisions/state.js";
import type { TrackedFinding } from "../../projections/graph/findings.js";
import { outline, type Sketch, surroundings } from "../../projections/graph/mermaid.js";
import type { GraphNode } from "../../projections/graph/model.js";
import { census, repairPrompt } from "../../projections/graph/views.js";
import type { JudgedMemory } from "../../projections/memory/trust.js";
import type { Status } from "../../projections/overview/status.js";
import { describeProblem, describeRepair } from "../engine/audit/integrity.js";
import { headAt } from "../engine/log/rewind.js";
import { findTip } from "../engine/log/tip.js";
import type { Journal } from "../engine/replay/journal.js";
import { exchangedHead } from "../engine/stores/file/exchange.js";
import { trustedKeys } from "../features/audit/trust.js";
import { type Verification, verify } from "../features/audit/verify.js";
import { list as listWorkflows, type WorkflowList } from "../features/lifecycle/workflows.js";
import { list as listMemories } from "../features/memory/list.js";
import { status } from "../features/overview/status.js";
import { type Docket, list as listDecisions } from "../features/recall/decisions.js";
import { recordedGraph } from "../features/report/recorded-graph.js";
import { list as listTasks, type TaskList } from "../features/team/tasks.js";
import { attempt, Session, type Steps, withJournal, workspace } from "../operation/context.js";
import type { Query } from "./history.js";

export interface Now {
  readonly status: Status;
  readonly workflows: WorkflowList;
  readonly questions: readonly Question[];
  readonly board: TaskList;
}

export interface Knowledge extends Docket {
  readonly memories: readonly JudgedMemory[];
}

export interface CodeGraph {
  /** Null before the first scan. */
  readonly census: string | null;
  readonly outline: Sketch;
  /** The surroundings of the node that was asked for. */
  readonly focus: Sketch | null;
  /** Those of both sketches. */
  readonly nodes: readonly GraphNode[];
  readonly findings: readonly (TrackedFinding & { readonly prompt: string })[];
  readonly unread: readonly string[];
}

interface Signature {
  readonly chain: string;
  readonly signer: string;
  /** The number of the newest commit that it covers. */
  readonly commit: number;
  /** Whether the chain still has the seal that was signed. */
  readonly holds: boolean;
  readonly isTrusted: boolean;
}

export interface Integrity extends Omit<Verification, "problems" | "repairs"> {
  readonly problems: readonly string[];
  readonly repairs: readonly string[];
  /** The chains that a problem is in. */
  readonly damaged: readonly string[];
  /** Those that came or went with `sync`. */
  readonly signatures: readonly Signature[];
  readonly checkedAt: string;
}

const MOST_TASKS = 200;
const MOST_DRAWN = 300;
const MOST_AROUND = 40;

/** What to call the ledger, so that two pages can be told apart. */
export const title = Effect.fnUntraced(function* (): Steps<string> {
  const { exported, location } = (yield* Session).journal.store;
  return exported === undefined ? (yield* workspace).folder : basename(location);
});

export const now = Effect.fnUntraced(function* ({ at, workflow: wanted }: Query): Steps<Now> {
  const { worktree } = yield* workspace;
  const workflows = yield* listWorkflows.run({ at });
  const { open, closed } = workflows;
  // Where a command would refuse to guess, a page shows one and offers the others.
  const shown =
    [...open, ...closed].find(({ id }) => id === wanted) ??
    open.find((entry) => entry.worktree === worktree) ??
    open[0];
  return {
    status: yield* status.run({ workflow: shown?.id, at }),
    workflows,
    questions: (yield* listDecisions.run({ at })).questions,
    board: yield* listTasks.run({ limit: MOST_TASKS, at }),
  };
});

export const knowledge = Effect.fnUntraced(function* ({ at, ...query }: Query): Steps<Knowledge> {
  const all = query.all !== undefined;
  return { ...(yield* listDecisions.run({ all, at })), ...(yield* listMemories.run({ all, at })) };
});

export const graph = Effect.fnUntraced(function* ({ at, node }: Query): Steps<CodeGraph> {
  const { graph: whole, findings, unread } = yield* recordedGraph((yield* workspace).worktree, at);
  const subjects = findings.flatMap(({ subject }) => whole.node(subject) ?? []);
  const sketch = outline(whole, [...new Set([...subjects, ...whole.nodes])], MOST_DRAWN);
  const focus = node !== undefined && whole.node(node) ? surroundings(whole, node, MOST_AROUND) : null;
  return {
    census: whole.nodes.length + unread.length === 0 ? null : census(whole.nodes),
    outline: sketch,
    focus,
    nodes: [...new Set([...sketch.ids, ...(focus?.ids ?? [])])].flatMap((id) => whole.node(id) ?? []),
    findings: findings.map((finding) => ({ ...finding, prompt: repairPrompt(finding) })),
    unread,
  };
});

export const integrity = Effect.fnUntraced(function* (): Steps<Integrity> {
  const here = yield* workspace;
  const trusted = trustedKeys(yield* attempt(() => here.config())).map(({ text }) => text);
  const verification = yield* verify.run({});
  return {
    ...verification,
    problems: verification.problems.map(describeProblem),
    damaged: verification.problems.flatMap((problem) => ("chain" in problem ? problem.chain : [])),
    repairs: verification.repairs.map(describeRepair),
    signatures: verification.ok ? yield* withJournal((journal) => signaturesIn(journal, trusted)) : [],
    checkedAt: new Date().toISOString(),
  };
});

async function signaturesIn({ store, mended }: Journal, trusted: readonly string[]): Promise<Signature[]> {
  const signatures: Signature[] = [];
  const tip = store.isFolder ? await findTip(mended, await mended.chains(["work"])) : {};
  for (const [chain, head] of Object.entries(tip)) {
    const signed = exchangedHead(store.location, chain);
    if (signed === null) continue;
    const { signer, number: commit, seal } = signed;
    const holds = (await headAt(mended, chain, head, commit)).seal === seal;
    signatures.push({ chain, signer, commit, holds, isTrusted: trusted.includes(signer) });
  }
  return signatures;
}
