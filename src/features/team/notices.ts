// What an agent's hooks tell it. These are plain promises with few imports, since a hook starts at every tool call.
import { clip, oneLine } from "../../../projections/kernel/text.js";
import { board } from "../../../projections/team/board.js";
import { conflictingEdits, type Editor, edits } from "../../../projections/team/edits.js";
import { conflictsWith, coverage, fileClaims, liveClaims } from "../../../projections/team/files.js";
import {
  type InboxRequest,
  mail,
  readUnread,
  type Unread,
  unreadBy,
} from "../../../projections/team/messages.js";
import { isFromIrc } from "../../../projections/team/names.js";
import { claimLine, describeEdit, messageLine } from "../../../projections/team/views.js";
import type { Journal } from "../../engine/replay/journal.js";

const MAX_NOTICES = 8;
const MAX_NOTICE_LENGTH = 1000;

/** Gives each message to one reader only, even if several share a name. With none, it writes nothing. */
export async function takeUnread(journal: Journal, request: InboxRequest): Promise<Unread> {
  const unread = await journal.query({ mail }, (states) => unreadBy(states.mail, request));
  if (unread.messages.length === 0) return unread;
  return (await journal.transact({ mail }, (states) => readUnread(states.mail, request))).result;
}

/** A line for each unread direct message or mention, which is marked as read. Needs a `message.sent` event. */
export async function deliverMentions(journal: Journal, actor: string): Promise<string[]> {
  const { messages, hasMore } = await takeUnread(journal, { actor, limit: MAX_NOTICES, mentions: true });
  const lines = messages.map((message) => `Message from ${messageLine(message)}`);
  const isCut = lines.some((line) => line.length > MAX_NOTICE_LENGTH);
  const bridged = new Set(messages.flatMap(({ from, room }) => (isFromIrc(from) && room ? [room] : [])));
  return [
    ...lines.map((line) => clip(line, MAX_NOTICE_LENGTH)),
    ...[...bridged].map((room) => oneLine(`To answer on IRC: cairn message send "…" --room ${room}`)),
    ...(isCut ? ["For the whole text: cairn message list"] : []),
    ...(hasMore ? ["More are unread: cairn message read"] : []),
  ];
}

/** A line for each other actor's claim on these files. Needs a `file.claimed` or a `task.claimed` event. */
export function claimWarnings(journal: Journal, editor: Editor, files: readonly string[]): Promise<string[]> {
  return journal.query({ board, fileClaims }, (states) => {
    const covering = coverage(liveClaims(states, new Date().toISOString()));
    const conflicts = new Set(files.flatMap(covering).filter((claim) => conflictsWith(claim, editor)));
    return [...conflicts].slice(0, MAX_NOTICES).map(claimLine);
  });
}

/** A line for each of these files that another agent has lately changed. Call it before the edit is recorded. */
export function editWarnings(journal: Journal, editor: Editor, files: readonly string[]): Promise<string[]> {
  return journal.query({ edits }, (states) => {
    const now = new Date().toISOString();
    const conflicts = files.flatMap((path) => conflictingEdits(states.edits, path, editor, now).slice(0, 1));
    return conflicts
      .slice(0, MAX_NOTICES)
      .map((edit) => oneLine(`${edit.path} was changed by ${describeEdit(edit)}`));
  });
}
