// Evidence of how context was used, and the gate that says when there is enough of it.
import { CairnError } from "../kernel/errors.js";
import { type Draft, draft, type EventOf } from "../kernel/event.js";
import { counted, firstFew } from "../kernel/text.js";
import type { Index } from "../shared/rows.js";
import { signatureOf } from "../shared/terms.js";
import { ContextUsed } from "./events.js";
import type { Resolution } from "./resolve.js";
import { countOfUses, duplicateOfUse, type Use, usesUnder } from "./state.js";

export interface Readiness {
  readonly isReady: boolean;
  readonly tasks: number;
  /** The tasks that were recorded under another manifest, or erased. */
  readonly excluded: number;
  readonly unmet: readonly string[];
}

const MIN_TASKS = 20;

/** Refuses a source or memory that the agent was not given. */
export function recordUse(
  index: Index,
  use: EventOf<typeof ContextUsed>["data"],
  given: Resolution,
): Draft[] {
  const { name, promoteTo } = given.agent;
  const duplicate = duplicateOfUse(index, use);
  if (duplicate !== undefined)
    throw new CairnError(
      "CONFLICT",
      `This task is on record already, as ${duplicate}.`,
      "Name another task.",
    );
  const known = new Set([...given.sources.map(({ path }) => path), ...given.memories.map(({ id }) => id)]);
  const strays = [...use.sources, ...use.memories].filter((item) => !known.has(item));
  if (strays.length > 0) {
    const problem = `${name} is not given ${firstFew(strays, 5)} for this task.`;
    throw new CairnError("NOT_ALLOWED", problem, "If it saw that all the same, record it with --leak.");
  }
  const beyond = use.promotions.find((scope) => !promoteTo.some((allowed) => allowed === scope));
  if (beyond !== undefined) {
    const hint = `Give a scope that its "promoteTo" in the manifest allows: ${promoteTo.join(", ") || "none"}.`;
    throw new CairnError("NOT_ALLOWED", `${name} may not promote memory to the scope ${beyond}.`, hint);
  }
  return [draft(ContextUsed, use)];
}

/** An erased task does not count towards readiness, but its leak still counts against it. */
export function readinessOf(index: Index, manifest: string, roles: readonly string[]): Readiness {
  const all = usesUnder(index, manifest);
  const tasks = [
    ...new Map(all.filter((use) => !use.isErased).map((use) => [signatureOf(use.task), use])).values(),
  ];
  const ids = (listed: readonly Use[]): string[] => listed.map(({ id }) => id);
  const leaks = all.filter(({ leak }) => leak !== null);
  const lacking = {
    "No task covers the role": roles.filter((role) => tasks.every((use) => !use.roles.includes(role))),
    "A high leak is unresolved in": ids(
      leaks.filter((use) => use.leak === "high" && !use.regression?.hasPassed),
    ),
    "A leak has no regression test in": ids(leaks.filter(({ regression }) => regression === null)),
    "Missing capabilities were not assessed in": ids(tasks.filter((use) => use.missingCapability === null)),
  };
  const benefits = tasks.flatMap((use) => [...new Set(use.benefits.map(signatureOf))]);
  const unmet = [
    ...(tasks.length < MIN_TASKS ? [`It has ${counted(tasks.length, "task")} of ${MIN_TASKS}`] : []),
    ...Object.entries(lacking).flatMap(([what, items]) =>
      items.length ? `${what} ${firstFew(items, 5)}` : [],
    ),
    ...(new Set(benefits).size === benefits.length ? ["No benefit was seen in more than one task"] : []),
  ];
  const excluded = countOfUses(index) - tasks.length;
  return { isReady: unmet.length === 0, tasks: tasks.length, excluded, unmet };
}
