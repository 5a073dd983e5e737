// Events as people read them, one line each.
import { BUILT_IN_EVENTS, type BuiltInEvent } from "../catalog.js";
import { describeOutcome } from "../evidence/views.js";
import type { RecordedEvent } from "../kernel/event.js";
import { clip, code, counted, minute, oneLine, prose, shellWords } from "../kernel/text.js";
import type { Closing } from "../workflow/events.js";

function isBuiltIn(event: RecordedEvent): event is BuiltInEvent {
  return BUILT_IN_EVENTS.some(({ type }) => type === event.type);
}

export function describeEvent(event: RecordedEvent): string {
  if (!isBuiltIn(event)) return JSON.stringify(event.data);
  switch (event.type) {
    case "workflow.started":
      return `${event.data.workflow}, ${counted(event.data.phases.length, "phase")}: ${event.data.goal}`;
    case "workflow.finished":
      return `${event.data.workflow} ${describeClosing(event.data)}`;
    case "workflow.abandoned":
      return `${event.data.workflow}: ${event.data.reason}`;
    case "phase.added":
      return `${event.data.phase}: ${event.data.title}`;
    case "phase.started":
      return event.data.phase;
    case "phase.committed":
      return `${event.data.phase} ${describeClosing(event.data)}`;
    case "phase.blocked":
    case "phase.skipped":
    case "phase.reopened":
      return `${event.data.phase}: ${event.data.reason}`;
    case "check.ran":
      return `${event.data.name} ${describeOutcome(event.data)}: ${shellWords(event.data.command)}`;
    case "note.added":
      return event.data.text;
    case "handoff.recorded":
      return `${event.data.summary} | Next: ${event.data.next}`;
  }
}

function describeClosing({ verdict, override, summary }: Closing): string {
  return `(${verdict}${override === null ? "" : `; override: ${override}`}): ${summary}`;
}

/** Whether an event names this file, or a file in this folder. A user's event may have a `files` list too. */
export function mentionsFile(event: RecordedEvent, path: string): boolean {
  const { files, changed, details } = event.data as {
    files?: unknown;
    changed?: { paths?: unknown };
    details?: unknown;
  };
  const planned = Array.isArray(details) ? details.map((phase) => phase?.files) : [];
  const isMatch = (file: unknown): boolean =>
    typeof file === "string" && (path === "." || `${file}/`.startsWith(`${path}/`));
  return [files, changed?.paths, ...planned].some((list) => Array.isArray(list) && list.some(isMatch));
}

export function eventText(event: RecordedEvent): string {
  const { id, at, actor, type } = event;
  return [id, minute(at), actor, type, clip(describeEvent(event), 400)].map(oneLine).join("  ");
}

export function eventMarkdown(event: RecordedEvent): string {
  const { id, at, actor, type } = event;
  return `- ${prose(minute(at))} ${code(type)} by ${prose(actor)}: ${prose(describeEvent(event))} (${code(id)})`;
}
