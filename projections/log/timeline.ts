// Events as people read them, one line each.
import { builtInNamed } from "../catalog.js";
import type { RecordedEvent } from "../kernel/event.js";
import { clip, code, minute, oneLine, prose } from "../kernel/text.js";
import { ERASED } from "../shared/built-in.js";

export function describeEvent({ type, data, erased }: RecordedEvent): string {
  const description = builtInNamed(type)?.describe(data) ?? JSON.stringify(data);
  return erased && !description.includes(ERASED) ? `${description} ${ERASED}` : description;
}

export function isWithin(file: unknown, path: string): boolean {
  return typeof file === "string" && (path === "." || `${file}/`.startsWith(`${path}/`));
}

/** Whether an event names this file, or a file in this folder. A user's event may have a `files` list too. */
export function mentionsFile(event: RecordedEvent, path: string): boolean {
  const { files, changed, details } = event.data as {
    files?: unknown;
    changed?: { paths?: unknown };
    details?: unknown;
  };
  const planned = Array.isArray(details) ? details.map((phase) => phase?.files) : [];
  return [files, changed?.paths, ...planned].some(
    (list) => Array.isArray(list) && list.some((file) => isWithin(file, path)),
  );
}

export function eventText(event: RecordedEvent): string {
  const { id, at, actor, type } = event;
  return [id, minute(at), actor, type, clip(describeEvent(event), 400)].map(oneLine).join("  ");
}

export function eventMarkdown(event: RecordedEvent): string {
  const { id, at, actor, type } = event;
  return `- ${prose(minute(at))} ${code(type)} by ${prose(actor)}: ${prose(describeEvent(event))} (${code(id)})`;
}
