// A session as a story: what was asked, what was done, and how it ended.
import type { CallOutcome } from "../activity/events.js";
import { type Activity, activities, NO_ACTIVITY, type ObservedEvent } from "../activity/state.js";
import { type Todo, todosAfter } from "../activity/todos.js";
import { describeCall, describeResult } from "../activity/views.js";
import { receiptsIn } from "../evidence/history.js";
import type { Receipt } from "../evidence/state.js";
import type { EventOf, RecordedEvent } from "../kernel/event.js";
import { distinct } from "../kernel/lists.js";
import { fold } from "../kernel/projection.js";
import { describeEvent } from "../log/timeline.js";
import type { SessionLeased, TurnStarted } from "../runtime/events.js";
import type { WorkflowStarted } from "../workflow/events.js";

type Told =
  | { readonly kind: "asked" | "answered"; readonly text: string }
  | { readonly kind: "plan"; readonly title: string; readonly todos: readonly Todo[] }
  /** Files, or small events. A run of them under one label is one scene. */
  | { readonly kind: "edited" | "folded"; readonly items: string[] }
  | { readonly kind: "ran"; readonly text: string; readonly outcome: CallOutcome; readonly result: string }
  | { readonly kind: "checked"; readonly receipt: Receipt }
  | { readonly kind: "recorded"; readonly text: string };

/** `id` and `at` are those of its first event. */
export type Scene = Told & Pick<RecordedEvent, "id" | "at"> & { readonly label: string };

export interface Story extends Pick<Activity, "prompts" | "calls" | "failedCalls" | "tokens"> {
  readonly scenes: readonly Scene[];
  readonly edited: readonly string[];
  readonly workflows: readonly string[];
  readonly lastAt: string;
  /** Null if nothing closes the last request. */
  readonly ending: { readonly label: string; readonly text: string } | null;
}

type Known = ObservedEvent | EventOf<typeof WorkflowStarted | typeof TurnStarted>;
type CallResult = Parameters<typeof describeResult>[0] & { readonly outcome: CallOutcome };

/** The totals, the plan, the receipts, the steps' timeline or the code graph tell of these. */
const TOLD_ELSEWHERE: ReadonlySet<string> = new Set([
  ...["agent.tokens_used", "agent.tool_settled", "agent.reminded"],
  ...["_workflow.based", "_plan.stored", "_check.detailed"],
  ...["step.started", "step.completed", "step.failed", "_step.threw", "_session.leased"],
  ...["graph.chosen", "graph.changed", "_graph.flows_changed"],
]);
const LABELS: Readonly<Partial<Record<Told["kind"], string>>> = {
  asked: "Asked",
  answered: "Answered",
  plan: "Planned",
  edited: "Edited",
  ran: "Ran",
  checked: "Checked",
};
const ENDINGS: ReadonlyMap<string, string> = new Map([
  ["workflow.finished", "It finished its workflow"],
  ["workflow.abandoned", "It abandoned its workflow"],
  ["handoff.recorded", "It handed off"],
  ["turn.ended", "Its last turn ended"],
  ["agent.answered", "Its last answer"],
]);

/** `events` are the session's, decoded and in order. */
export function storyOf(session: string, events: readonly RecordedEvent[]): Story {
  const { prompts, calls, failedCalls, tokens } = fold(activities, events).get(session) ?? NO_ACTIVITY;
  const scenes = scenesOf(events);
  const lastRequest = scenes.findLast(({ kind }) => kind === "asked")?.id ?? "";
  const last = events.findLast(({ id, type }) => id > lastRequest && ENDINGS.has(type));
  const workflows = events.map(({ data }) => (data as { workflow?: unknown } | null)?.workflow);
  return {
    ...{ prompts, calls, failedCalls, tokens, scenes },
    edited: distinct(scenes.flatMap((scene) => (scene.kind === "edited" ? scene.items : []))),
    workflows: distinct(workflows.filter((id) => typeof id === "string")),
    lastAt: events.at(-1)?.at ?? "",
    ending: last ? { label: ENDINGS.get(last.type) as string, text: describeEvent(last) } : runEnding(events),
  };
}

function runEnding(events: readonly RecordedEvent[]): Story["ending"] {
  const lease = events.findLast(({ type }) => type === "_session.leased") as
    | EventOf<typeof SessionLeased>
    | undefined;
  return lease?.data.until === null ? { label: "Its run ended", text: "" } : null;
}

function scenesOf(events: readonly RecordedEvent[]): Scene[] {
  const receipts = new Map(receiptsIn(events).map((receipt) => [receipt.id, receipt]));
  const settled = new Map<string | null, CallResult>(
    (events as readonly Known[]).flatMap(({ type, data, undecoded }) =>
      type === "agent.tool_settled" && !undecoded ? [[data.sighting, data]] : [],
    ),
  );
  let todos: readonly Todo[] = [];
  const tell = (event: Known): Told => {
    const { type, data } = event;
    switch (type) {
      case "agent.prompted":
      case "turn.started":
        return { kind: "asked", text: describeEvent(event) };
      case "agent.answered":
        return { kind: "answered", text: data.text };
      case "_agent.todos_written":
        todos = todosAfter(todos, data);
        return { kind: "plan", title: "Its to-do list", todos };
      case "workflow.started": {
        const phases = data.details.map(({ title }): Todo => ({ id: null, text: title, status: "pending" }));
        return { kind: "plan", title: data.goal, todos: phases };
      }
      case "agent.tool_called":
        return tellCall(data, settled.get(data.sighting) ?? data);
      default:
        return recorded(event);
    }
  };
  const scenes: Scene[] = [];
  for (const event of events.filter(({ type }) => !TOLD_ELSEWHERE.has(type))) {
    const { id, at, undecoded } = event;
    const receipt = receipts.get(id);
    const told: Told = receipt
      ? { kind: "checked", receipt }
      : undecoded
        ? recorded(event)
        : tell(event as Known);
    const before = scenes.at(-1);
    const label = LABELS[told.kind] ?? labelOf(event.type);
    if (before?.label === label && "items" in before && "items" in told) before.items.push(...told.items);
    else scenes.push({ ...told, id, at, label });
  }
  return scenes;
}

/** As in "Phase started". */
function labelOf(type: string): string {
  const words = type.replace(/^_?(?:agent\.)?/, "").replace(/[._]/g, " ");
  return words.charAt(0).toUpperCase() + words.slice(1);
}

function recorded(event: RecordedEvent): Told {
  const text = describeEvent(event);
  return event.type.startsWith("finding.") ? { kind: "folded", items: [text] } : { kind: "recorded", text };
}

function tellCall(call: Extract<Known, { type: "agent.tool_called" }>["data"], result: CallResult): Told {
  const { outcome } = result;
  const text = describeCall(call);
  if (call.kind === "shell" || outcome === "failed")
    return { kind: "ran", text, outcome, result: describeResult(result) };
  return call.kind === "edit" && call.files.length > 0
    ? { kind: "edited", items: [...call.files] }
    : { kind: "folded", items: [text] };
}
