// What an event is about, so that an item on a page can link to its events.
import type { RecordedEvent } from "../kernel/event.js";

const FIELDS = ["workflow", "task", "finding", "file"] as const;

export function subject(kind: (typeof FIELDS)[number], id: string): string {
  return `${kind}:${id}`;
}

export function phaseSubject(workflow: string, phase: string): string {
  return `phase:${workflow}/${phase}`;
}

export function subjectsOf({ data }: RecordedEvent): string[] {
  const fields = data as Readonly<Record<string, unknown>>;
  const { workflow, phase } = fields;
  const subjects = FIELDS.flatMap((kind) =>
    typeof fields[kind] === "string" ? subject(kind, fields[kind]) : [],
  );
  if (typeof workflow === "string" && typeof phase === "string") subjects.push(phaseSubject(workflow, phase));
  return subjects;
}
