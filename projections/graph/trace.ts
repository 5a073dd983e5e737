// Collects a node's history: its changes, and the agents' actions that came just before each.

import { AgentPrompted, ToolCalled } from "../activity/events.js";
import { describeCall } from "../activity/views.js";
import type { EventOf, RecordedEvent } from "../kernel/event.js";
import { append, compareText } from "../kernel/lists.js";
import { clip } from "../kernel/text.js";
import { FindingClosed, FindingDismissed, FindingOpened, GraphChanged, GraphScanned } from "./events.js";
import { type Graph, wayTo } from "./graph.js";
import { edgeKey, isCapability } from "./model.js";
import { firstSentences, sentencesOf } from "./sentences.js";
import type { GraphChange } from "./state.js";

export interface TraceStep {
  readonly id: string;
  readonly type: string;
  readonly at: string;
  readonly actor: string;
  readonly session: string | null;
  readonly summary: string;
}

interface TraceScope {
  readonly graph: string;
  readonly worktree: string;
  readonly finding: string | null;
}

export const TRACED_EVENTS = [
  GraphChanged,
  GraphScanned,
  FindingOpened,
  FindingClosed,
  FindingDismissed,
  AgentPrompted,
  ToolCalled,
] as const;

type Traced = EventOf<(typeof TRACED_EVENTS)[number]>;

/** An agent's action on a file, with the prompt that it was working on. */
interface Action {
  readonly call: TraceStep;
  readonly prompt: TraceStep | undefined;
}

const MAX_ACTIONS_PER_CHANGE = 3;

export class Tracer {
  readonly #scope: TraceScope;
  /** The subject, and the functions through which it reaches other capabilities. */
  readonly #ids: ReadonlySet<string>;
  readonly #steps = new Map<string, TraceStep>();
  readonly #prompts = new Map<string | undefined, TraceStep>();
  readonly #actions = new Map<string, Action[]>();
  readonly #edges = new Set<string>();
  /** Each change that is shown, with the period in which it was made. */
  readonly #windows: { file: string; from: string; to: string }[] = [];
  #scannedAt = "";

  constructor(scope: TraceScope, subject: string, graph: Graph) {
    this.#scope = scope;
    const reached = graph
      .reach(subject)
      .filter(({ node }) => isCapability(node) || node.traits.includes("acts"));
    const targets = reached.flatMap(wayTo).map(({ to }) => to);
    this.#ids = new Set([subject, ...targets.filter((id) => id.startsWith("function:"))]);
  }

  /** Events must come in the order of the log. */
  take(recorded: RecordedEvent): void {
    const event = recorded as Traced;
    const { type, data } = event;
    const { graph, worktree } = this.#scope;
    if ("graph" in data ? data.graph !== graph : "worktree" in data && data.worktree !== worktree) return;
    if (type === "graph.scanned") this.#scannedAt = event.at;
    else if (type === "graph.changed") this.#change(event, data);
    else if (type === "agent.prompted")
      this.#prompts.set(event.session, stepOf(event, `was asked: ${clip(data.text, 160)}`));
    else if (type === "agent.tool_called" && data.kind !== "read" && data.outcome !== "failed") {
      const action = {
        call: stepOf(event, clip(describeCall(data), 160)),
        prompt: this.#prompts.get(event.session),
      };
      for (const file of data.files) append(this.#actions, file, action);
    } else if ("finding" in data && data.finding === this.#scope.finding) {
      const outcome = "reason" in data ? `dismissed: ${data.reason}` : "opened";
      this.#steps.set(
        event.id,
        stepOf(event, `the finding was ${"closing" in data ? data.closing : outcome}`),
      );
    }
  }

  /** Oldest first. Actions are matched by when they happened, since a transcript may be imported much later. */
  steps(): TraceStep[] {
    const actions = this.#windows.flatMap(({ file, from, to }) =>
      (this.#actions.get(file) ?? [])
        .filter(({ call }) => call.at >= from && call.at <= to)
        .slice(-MAX_ACTIONS_PER_CHANGE),
    );
    const steps = new Set([
      ...this.#steps.values(),
      ...actions.flatMap(({ call, prompt }) => (prompt ? [prompt, call] : [call])),
    ]);
    return [...steps].sort((one, other) => compareText(one.at, other.at) || compareText(one.id, other.id));
  }

  #change(event: RecordedEvent, { file, added, removed, linked, unlinked }: GraphChange): void {
    const isOwn = ({ from, to, kind }: GraphChange["linked"][number]): boolean =>
      this.#ids.has(from) && kind !== "registers" && (this.#ids.has(to) || !to.startsWith("function:"));
    const gained = linked.filter((edge) => isOwn(edge) && !this.#edges.has(edgeKey(edge)));
    const lost = unlinked.filter(isOwn);
    for (const edge of gained) this.#edges.add(edgeKey(edge));
    for (const edge of lost) this.#edges.delete(edgeKey(edge));
    const sentences = sentencesOf([
      {
        added: added.filter(({ id }) => this.#ids.has(id)),
        removed: removed.filter((id) => this.#ids.has(id)),
        linked: gained,
        unlinked: lost,
      },
    ]);
    if (sentences.length === 0) return;
    this.#steps.set(event.id, stepOf(event, `scanned ${file}. ${firstSentences(sentences, 3)}`));
    this.#windows.push({ file, from: this.#scannedAt, to: event.at });
  }
}

function stepOf({ id, type, at, actor, session }: RecordedEvent, summary: string): TraceStep {
  return { id, type, at, actor, session: session ?? null, summary };
}
