// Everything on record that an auditor must see before trusting the rest.
import type { ChainRepaired, EventErased } from "../audit/events.js";
import type { EventOf, RecordedEvent } from "../kernel/event.js";
import { counted, ERASED } from "../kernel/text.js";
import type { TaskCompleted } from "../team/events.js";
import type { GateWeakened, PhaseCommitted, WorkflowFinished } from "../workflow/events.js";
import { overrideIn } from "../workflow/state.js";
import { gateName } from "../workflow/views.js";

/** The gravest first. */
const KINDS = ["repair", "erasure", "override", "weakened check"] as const;

export interface AuditException {
  readonly kind: (typeof KINDS)[number];
  /** The event that records it. */
  readonly id: string;
  readonly at: string;
  readonly actor: string;
  readonly subject: string;
  readonly details: readonly string[];
}

type Closed = EventOf<typeof PhaseCommitted | typeof WorkflowFinished | typeof TaskCompleted>;
type Relevant = Closed | EventOf<typeof ChainRepaired | typeof EventErased | typeof GateWeakened>;
type GateFacts = Partial<Record<"workflow" | "phase" | "task", string | null>>;
type Description = Pick<AuditException, "kind" | "subject" | "details">;

/** From every workflow and task, by kind and then newest first. `events` are decoded and in order. */
export function exceptionsIn(events: readonly RecordedEvent[]): AuditException[] {
  const readable = events.filter(({ undecoded }) => !undecoded) as Relevant[];
  const types = new Map(events.map(({ id, type }) => [id, type]));
  // A gate whose only objection was a weakened check is listed once, as that.
  const onlyWeakened = new Set(
    readable.flatMap(({ type, data }) =>
      type === "_gate.weakened" && data.isOnlyObjection ? [data.closing] : [],
    ),
  );
  const found = readable.toReversed().flatMap((event) => {
    const { id, at, actor } = event;
    const description = onlyWeakened.has(id) ? null : describe(event, types);
    return description === null ? [] : [{ id, at, actor, ...description }];
  });
  return KINDS.flatMap((kind) => found.filter((one) => one.kind === kind));
}

/** As in "1 repair, 2 overrides". */
export function countExceptions(exceptions: readonly AuditException[]): string {
  return KINDS.flatMap((kind) => {
    const { length } = exceptions.filter((one) => one.kind === kind);
    return length === 0 ? [] : counted(length, kind);
  }).join(", ");
}

function describe(event: Relevant, types: ReadonlyMap<string, string>): Description | null {
  switch (event.type) {
    case "chain.repaired": {
      const { chain, damage, salvagedEvents } = event.data;
      const details = [
        `Line ${damage.line}: ${damage.message}`,
        `What was damaged is lost, and may have been an override or a failed check. Salvaged ${counted(salvagedEvents, "later event")}.`,
      ];
      return { kind: "repair", subject: chain, details };
    }
    case "event.erased": {
      const { event: id, reason } = event.data;
      return {
        kind: "erasure",
        subject: `${types.get(id) ?? "event"} ${id}`,
        details: [`Reason: ${reason}`],
      };
    }
    case "_gate.weakened": {
      const { weakenings, reason } = event.data;
      const ways = event.erased ? [ERASED] : weakenings.map(({ detail }) => detail);
      return {
        kind: "weakened check",
        subject: subjectOf(event.data),
        details: [...ways, `Reason: ${reason}`],
      };
    }
    case "phase.committed":
    case "workflow.finished":
    case "task.completed": {
      const override = overrideIn(event);
      if (override === null) return null;
      const unmet = override.unmet.length === 0 ? [] : [`Not met: ${override.unmet.join(", ")}`];
      return {
        kind: "override",
        subject: subjectOf(event.data),
        details: [...unmet, `Reason: ${override.reason}`],
      };
    }
    default:
      return null;
  }
}

function subjectOf({ workflow, phase = null, task }: GateFacts): string {
  return `${gateName(phase, task)}${workflow && !task ? ` of workflow ${workflow}` : ""}`;
}
