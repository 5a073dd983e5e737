// Scans open and close findings, and people dismiss them.

import { type Draft, draft } from "../kernel/event.js";
import type { Lookup, Projection } from "../kernel/projection.js";
import { builtInProjection, defineIndex } from "../shared/projections.js";
import {
  FindingClosed,
  type FindingClosing,
  FindingDismissed,
  FindingOpened,
  FindingRestored,
} from "./events.js";
import type { Graph } from "./graph.js";
import { bySeverity, type Finding, type Ranking, type Rule } from "./judge.js";
import { keyIn } from "./state.js";

export interface Dismissal {
  readonly id: string;
  readonly at: string;
  readonly actor: string;
  readonly reason: string;
}

export interface TrackedFinding extends Finding {
  readonly status: "open" | "dismissed" | FindingClosing;
  readonly openedAt: string;
  readonly dismissal: Dismissal | null;
}

export interface OpenedFinding extends Finding {
  readonly openedAt: string;
  readonly closing: FindingClosing | null;
}

/** Every finding that has been opened, by `keyIn` its graph. */
export const known: Projection<OpenedFinding | null, "keyed"> = builtInProjection({
  name: "cairn.findings",
  events: [FindingOpened, FindingClosed],
  initial: null as OpenedFinding | null,
  key: ({ data, erased }) => (erased ? [] : keyIn(data.graph, data.finding)),
  evolve: (before, { type, at, data }) => {
    if (type === "finding.closed") return before && { ...before, closing: data.closing };
    const { finding: id, rule, severity, subject, message, repair, evidence } = data;
    const openedAt = before?.closing === null ? before.openedAt : at;
    return { id, rule, severity, subject, message, repair, evidence, openedAt, closing: null };
  },
});

/** Each graph's open findings, with just enough to rank them. */
export const open: Projection<Map<string, Ranking>, "keyed"> = defineIndex({
  name: "cairn.index.findings.open",
  events: [FindingOpened, FindingClosed],
  apply: (graphs, { type, data, erased }) => {
    if (erased) return;
    const findings = graphs.get(data.graph) ?? new Map<string, Ranking>();
    if (type === "finding.closed") findings.delete(data.finding);
    else findings.set(data.finding, { severity: data.severity, subject: data.subject, rule: data.rule });
    graphs.set(data.graph, findings);
  },
});

/**
 * The last dismissal, by finding. A withdrawal is keyed by the dismissal's id, since that is a fact and cannot be
 * erased.
 */
export const dismissals: Projection<Dismissal | "withdrawn", "keyed"> = builtInProjection({
  name: "cairn.findings.dismissals",
  events: [FindingDismissed, FindingRestored],
  initial: "withdrawn" as Dismissal | "withdrawn",
  key: ({ type, data }) => (type === "finding.restored" ? data.dismissal : data.finding),
  evolve: (_, { id, type, at, actor, data }) =>
    type === "finding.restored" ? "withdrawn" : { id, at, actor, reason: data.reason },
});

export const FINDING_VIEWS = { known, open, dismissals };

interface FindingStates {
  readonly known: Lookup<OpenedFinding>;
  readonly open: Lookup<ReadonlyMap<string, Ranking>>;
  readonly dismissals: Lookup<Dismissal | "withdrawn">;
}

function dismissalOf(states: FindingStates, id: string): Dismissal | null {
  const dismissal = states.dismissals.get(id);
  return typeof dismissal === "object" && states.dismissals.get(dismissal.id) === undefined
    ? dismissal
    : null;
}

export function findingIn(states: FindingStates, graph: string, id: string): TrackedFinding | null {
  const opened = states.known.get(keyIn(graph, id));
  if (opened === undefined) return null;
  const { closing, ...finding } = opened;
  const dismissal = dismissalOf(states, id);
  return { ...finding, status: closing ?? (dismissal === null ? "open" : "dismissed"), dismissal };
}

function rankedIds(states: FindingStates, graph: string): string[] {
  return [...(states.open.get(graph) ?? [])]
    .sort(([, one], [, other]) => bySeverity(one, other))
    .map(([id]) => id);
}

/** The findings that the code still has, dismissed or not, the most severe first. */
export function currentFindings(states: FindingStates, graph: string): TrackedFinding[] {
  return rankedIds(states, graph).flatMap((id) => findingIn(states, graph, id) ?? []);
}

/** The most severe open findings. It reads no rows beyond the first `most`. */
export function topFindings(states: FindingStates, graph: string, most: number): TrackedFinding[] {
  const top: TrackedFinding[] = [];
  for (const id of rankedIds(states, graph)) {
    const finding = findingIn(states, graph, id);
    if (finding !== null && isOpen(finding) && top.push(finding) === most) break;
  }
  return top;
}

export function isOpen({ status }: TrackedFinding): boolean {
  return status === "open";
}

/** The events that make the recorded findings match `found`. */
export function reconcile(
  states: FindingStates,
  graph: string,
  found: readonly Finding[],
  code: Graph,
  rules: readonly Rule[],
): Draft[] {
  const before = new Map(states.open.get(graph));
  const opened = found.filter(({ id, severity, message, repair }) => {
    const earlier = before.delete(id) ? states.known.get(keyIn(graph, id)) : undefined;
    return earlier?.severity !== severity || earlier.message !== message || earlier.repair !== repair;
  });
  const closingOf = ({ subject, rule }: Ranking): FindingClosing => {
    const node = code.node(subject);
    if (node === undefined) return "removed";
    return rules.find(({ name }) => name === rule)?.concerns(node) ? "repaired" : "waived";
  };
  return [
    ...opened.map(({ id, ...finding }) => draft(FindingOpened, { graph, finding: id, ...finding })),
    ...[...before].map(([finding, ranking]) =>
      draft(FindingClosed, { graph, finding, closing: closingOf(ranking) }),
    ),
  ];
}

export function dismissFinding(states: FindingStates, id: string, reason: string): Draft[] {
  return dismissalOf(states, id)?.reason === reason ? [] : [draft(FindingDismissed, { finding: id, reason })];
}

export function restoreFinding(states: FindingStates, id: string): Draft[] {
  const dismissal = dismissalOf(states, id);
  return dismissal === null ? [] : [draft(FindingRestored, { dismissal: dismissal.id })];
}
