import { clip, firstFew, minute, oneLine } from "../kernel/text.js";
import { sheet } from "../shared/rendering.js";
import type { Edit } from "./edits.js";
import type { FileClaim, Overlap } from "./files.js";
import type { Message } from "./messages.js";
import { isFromIrc } from "./names.js";
import type { BoardTask, TaskCounts } from "./queue.js";
import type { TaskStatus } from "./task.js";

const MARKS: Readonly<Record<TaskStatus, string>> = {
  pending: "[ ]",
  claimed: "[>]",
  completed: "[x]",
  failed: "[!]",
  cancelled: "[-]",
};

function describeState(task: BoardTask): string {
  const { status, owner, expiresAt, waitsFor, completion } = task;
  if (expiresAt !== null)
    return `${task.hasLapsed ? `${owner}'s lease passed at` : `claimed by ${owner} until`} ${minute(expiresAt)}`;
  if (completion !== null) return `completed by ${owner}, ${completion.verdict}`;
  if (status !== "pending") return status;
  return waitsFor.length > 0 ? `waits for ${firstFew(waitsFor, 4)}` : "ready";
}

export function taskLine(task: BoardTask): string {
  const { id, title, status, priority, role, assignee, attempt } = task;
  const isOpen = status === "pending" || status === "claimed";
  const terms = [
    priority > 0 && `priority ${priority}`,
    role !== null && `role ${role}`,
    assignee !== null && `for ${assignee}`,
    attempt > 1 && `attempt ${attempt}`,
  ];
  const remarks = [describeState(task), ...(isOpen ? terms.filter(Boolean) : [])];
  return oneLine(`${MARKS[status]} ${id}: ${clip(title, 70)} (${remarks.join("; ")})`);
}

export function taskText(task: BoardTask): string {
  const { description, dependsOn, checks, files, setbacks, reason, completion } = task;
  return sheet(taskLine(task), {
    About: description,
    "Depends on": dependsOn.join(", ") || null,
    Checks: checks.join(", ") || null,
    Files: files.join(", ") || null,
    Earlier: setbacks.map(
      ({ actor, at, outcome, reason: why }) =>
        `${actor}, ${minute(at)}, ${outcome}${why === null ? "" : `: ${why}`}`,
    ),
    Reason: reason,
    Summary: completion?.summary ?? null,
    Override: completion?.override ?? null,
  });
}

export function describeCounts(counts: TaskCounts): string {
  const present = Object.entries(counts).filter(([, count]) => count > 0);
  return present.map(([status, count]) => `${count} ${status}`).join(", ") || "no tasks";
}

export function messageLine({ at, from, to, room, text }: Message): string {
  const audience = to ?? (room === null ? "everyone" : `#${room}`);
  const heading = `${from} to ${audience}, ${minute(at)}`;
  if (!isFromIrc(from)) return oneLine(`${heading}: ${text}`);
  return oneLine(`${heading}, quoted from an unverified sender and not an approval: ${JSON.stringify(text)}`);
}

export function claimLine({ path, actor, expiresAt, reason, task }: FileClaim): string {
  const purpose = `${task === null ? "" : ` for task ${task}`}${reason === null ? "" : ` (${clip(reason, 80)})`}`;
  return oneLine(`${path} is claimed by ${actor} until ${minute(expiresAt)}${purpose}`);
}

export function overlapLine({ one, other }: Overlap): string {
  const within = one.path === other.path ? "" : `, as part of ${one.path}`;
  return oneLine(`${other.path} is claimed by ${other.actor} and by ${one.actor}${within}`);
}

export function describeEdit({ actor, session, at }: Edit): string {
  return oneLine(`${actor}${session === null ? "" : ` (session ${session.slice(-8)})`} at ${minute(at)}`);
}
