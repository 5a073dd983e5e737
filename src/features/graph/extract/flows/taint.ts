// A "taint" says that a value holds a caller's input, and how the input got there.
import type { FindingEvidence } from "../../../../../projections/graph/events.js";
import { SINKS, type Sink } from "../../../../../projections/graph/model.js";
import { clip } from "../../../../../projections/kernel/text.js";
import { placeOf, type ts } from "../syntax.js";

export interface Taint {
  /** Only some parts of a `request` are input. Of a `record`, only the listed members are. */
  readonly shape: "request" | "record" | "value";
  readonly steps: readonly FindingEvidence[];
  /** Where it would do harm. A check in the code shortens the list. */
  sinks: readonly Sink[];
  readonly members: Map<string, Taint | null>;
}

const MAX_STEPS = 8;
const MAX_NOTE_LENGTH = 120;
const INNER_REQUEST = /^(?:req|request|raw|nextUrl)$/;
const REQUEST_PART =
  /^(?:body|query|queries|params?|headers?|cookies|url|originalUrl|path|pathname|json|text|formData|searchParams|parseBody|valid|input)$/;

export function stepAt(node: ts.Node, note: string): FindingEvidence {
  return { ...placeOf(node), note: clip(note, MAX_NOTE_LENGTH) };
}

export function wholeRequest(): Taint {
  return { shape: "request", steps: [], sinks: SINKS, members: new Map() };
}

export function inputAt(node: ts.Node, name: string): Taint {
  return { shape: "value", steps: [stepAt(node, `the input is ${name}`)], sinks: SINKS, members: new Map() };
}

export function withStep(taint: Taint | null, node: ts.Node, note: string): Taint | null {
  if (taint === null || taint.shape === "request") return taint;
  const step = stepAt(node, note);
  const longer = (one: Taint): Taint =>
    one.shape === "request" || one.steps.length >= MAX_STEPS ? one : { ...one, steps: [...one.steps, step] };
  const members = new Map([...taint.members].map(([key, member]) => [key, member && longer(member)]));
  return { ...longer(taint), members };
}

/** The most harmful of the alternatives. */
export function worstOf(taints: readonly (Taint | null)[]): Taint | null {
  return taints.reduce(
    (worst, one) => (one && one.sinks.length > (worst?.sinks.length ?? 0) ? one : worst),
    null,
  );
}

/** A new value that is made of these parts. */
export function madeOf(parts: readonly (Taint | null)[], safeFor: readonly Sink[] = []): Taint | null {
  const worst = worstOf(parts.filter((part) => part?.shape !== "request"));
  if (worst === null) return null;
  const sinks = worst.sinks.filter((sink) => !safeFor.includes(sink));
  return { shape: "value", steps: worst.steps, sinks, members: new Map() };
}

/** The same member is the same taint each time, so that a check of it is remembered. */
export function memberTaint(owner: Taint | null, key: string, node: ts.Node): Taint | null {
  if (owner === null || key === "length") return null;
  if (owner.shape === "request" && INNER_REQUEST.test(key)) return owner;
  if (!owner.members.has(key)) {
    const ofRequest = owner.shape === "request" && REQUEST_PART.test(key);
    const other = owner.shape === "value" ? madeOf([owner]) : null;
    owner.members.set(key, ofRequest ? inputAt(node, `the request's ${key}`) : other);
  }
  return owner.members.get(key) ?? null;
}
