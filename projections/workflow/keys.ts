// People name a phase by its id, and events name it by its key. The two differ where the id was made from the title,
// since a fact outlasts an erasure.

import type { Lookup } from "../kernel/projection.js";
import { derivedName } from "../kernel/redaction/derived-name.js";
import { slug } from "../kernel/text.js";

export interface PhaseNames {
  readonly id: string;
  /** What events call it. It holds no free text from the title. */
  readonly key: string;
}

type Phases = readonly PhaseNames[];

function derivedKey(id: string): string {
  return derivedName(id, "phase");
}

/** Every name that is in use. */
export function namesOf(phases: Phases): Set<string> {
  return new Set(phases.flatMap(({ id, key }) => [id, key]));
}

/** Names a new phase, and adds its names to `taken`. A repeat gets -2, -3 and so on. */
export function claimNames(given: string | undefined, title: string, taken: Set<string>): PhaseNames {
  const base = slug(given ?? title) || "phase";
  const keyOf = (id: string): string => (given === undefined ? derivedKey(id) : id);
  let id = base;
  for (let repeat = 2; taken.has(id) || taken.has(keyOf(id)); repeat++)
    id = slug(`${[...base].slice(0, 58).join("")}-${repeat}`);
  taken.add(id).add(keyOf(id));
  return { id, key: keyOf(id) };
}

/** A stored phase's names. Its key is its id unless the title gives that key, which an erased title does not. */
export function storedNames(key: string, title: string, taken: Set<string>): PhaseNames {
  const derived = claimNames(undefined, title, taken);
  if (derived.key === key) return derived;
  taken.delete(derived.id);
  taken.delete(derived.key);
  taken.add(key);
  return { id: key, key };
}

/** Whether a name, as it is typed or was shown before an erasure, belongs to this key. */
export function isKeyOf(key: string, name: string): boolean {
  return key === name || key === derivedKey(name);
}

/** From keys to ids. A name that no phase has stays as it is, here and below. */
export function idsIn(phases: Phases): (key: string) => string {
  const ids = new Map(phases.map(({ id, key }) => [key, id]));
  return (key) => ids.get(key) ?? key;
}

export function keysIn(phases: Phases): (id: string) => string {
  const keys = new Map(phases.map(({ id, key }) => [id, key]));
  return (id) => keys.get(id) ?? id;
}

/** A plan's phases, as the facts of a workflow's start hold them. */
export function storedPhases(
  phases: readonly (PhaseNames & Record<"dependsOn" | "checks", readonly string[]>)[],
): { id: string; dependsOn: string[]; checks: readonly string[] }[] {
  const keyOf = keysIn(phases);
  return phases.map(({ key, dependsOn, checks }) => ({ id: key, dependsOn: dependsOn.map(keyOf), checks }));
}

/** A question or a decision, with its phase's id in place of the key. */
export function withPhaseId<
  Owned extends { readonly workflow: string | null; readonly phase: string | null },
>(workflows: Pick<Lookup<{ readonly phases: Phases }>, "get">, owned: Owned): Owned {
  const { workflow, phase } = owned;
  return workflow === null || phase === null
    ? owned
    : { ...owned, phase: idsIn(workflows.get(workflow)?.phases ?? [])(phase) };
}
