// Events as people read them, one line each.

import { builtInNamed } from "../catalog.js";
import type { RecordedEvent } from "../kernel/event.js";
import { clip, code, ERASED, minute, oneLine, prose } from "../kernel/text.js";
import { isUnder } from "../shared/paths.js";

export function describeEvent({ type, data, erased, undecoded }: RecordedEvent): string {
  const definition = undecoded ? undefined : builtInNamed(type);
  const description = definition?.describe(data) ?? JSON.stringify(data);
  return erased && !description.includes(ERASED) ? `${description} ${ERASED}` : description;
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
    (list) => Array.isArray(list) && list.some((file) => typeof file === "string" && isUnder(file, path)),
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
