// Each message is in one or more feeds. An actor's inbox is what it has not read of the feeds that it follows.

import type { Decided } from "../kernel/decision.js";
import { type Draft, draft, type EventOf } from "../kernel/event.js";
import type { Projection } from "../kernel/projection.js";
import { defineIndex } from "../shared/projections.js";
import { type Index, type IndexRows, rowKind } from "../shared/rows.js";
import { addMember, membersBackwards, membersOf, take } from "../shared/sorted.js";
import { MESSAGE_EVENTS, type MessageSent, MessagesRead, RoomJoined, RoomLeft } from "./events.js";
import { addressOf } from "./names.js";

export interface Message {
  readonly id: string;
  readonly at: string;
  readonly from: string;
  readonly to: string | null;
  readonly room: string | null;
  /** The names that its text gives with an `@`. */
  readonly mentions: readonly string[];
  readonly text: string;
}

export interface Unread {
  /** Oldest first. */
  readonly messages: readonly Message[];
  readonly hasMore: boolean;
}

export interface InboxRequest {
  readonly actor: string;
  readonly limit: number;
  /** Leaves out what is not addressed to the actor by name. */
  readonly mentions?: boolean | undefined;
  readonly room?: string | undefined;
}

const MESSAGES = rowKind<Message>("message");
const ROOMS = rowKind<readonly string[]>("rooms");
/** The reader has read the feed up to this message. */
const BOOKMARKS = rowKind<string, [reader: string, feed: string]>("bookmark");
/** Kept besides the bookmarks, since a message can be read out of order, or be in two feeds. */
const READ = rowKind<true, [reader: string, message: string]>("read");

const EVERYTHING = "everything";
const BROADCASTS = "broadcasts";
const roomFeed = (room: string): string => `room/${room}`;
const ownFeed = (reader: string): string => `to/${reader}`;

/** An address such as a@b.c, and a package such as @scope/name, mention nobody. */
const MENTION = /(?<![\p{L}\p{N}_@/])@([\p{L}\p{N}_][\p{L}\p{M}\p{N}_.-]{0,99})(\/?)/gu;
const MAX_MENTIONS = 100;

export function messageFrom({ id, at, actor: from, data }: EventOf<typeof MessageSent>): Message {
  const { to, room, text } = data;
  const named = to === null ? [...text.matchAll(MENTION)].filter(([, , slash]) => !slash) : [];
  const mentions = new Set(named.map(([, name = ""]) => addressOf(name.replace(/[.-]+$/, ""))));
  return { id, at, from, to, room, mentions: take(mentions, MAX_MENTIONS), text };
}

function feedsOf({ to, room, mentions }: Message): string[] {
  if (to !== null) return [ownFeed(to)];
  return [room === null ? BROADCASTS : roomFeed(room), ...mentions.map(ownFeed)];
}

export function roomsOf(rows: Index, actor: string): readonly string[] {
  return ROOMS.get(rows, addressOf(actor)) ?? [];
}

function followedBy(rows: Index, reader: string): string[] {
  return [ownFeed(reader), BROADCASTS, ...roomsOf(rows, reader).map(roomFeed)];
}

function afterBookmark(rows: Index, reader: string, feed: string): Generator<string> {
  return membersOf(rows, feed, BOOKMARKS.get(rows, [reader, feed]));
}

function markRead(rows: IndexRows, reader: string, ids: readonly string[]): void {
  for (const id of ids) READ.set(rows, [reader, id], true);
  for (const feed of followedBy(rows, reader)) {
    for (const id of afterBookmark(rows, reader, feed)) {
      if (!READ.get(rows, [reader, id])) break;
      BOOKMARKS.set(rows, [reader, feed], id);
    }
  }
}

function join(rows: IndexRows, reader: string, room: string): void {
  const rooms = roomsOf(rows, reader);
  if (rooms.includes(room)) return;
  ROOMS.set(rows, reader, [...rooms, room]);
  BOOKMARKS.set(rows, [reader, roomFeed(room)], take(membersBackwards(rows, roomFeed(room)), 1)[0] ?? "");
}

export const mail: Projection<unknown, "keyed"> = defineIndex({
  name: "cairn.index.mail",
  entities: [MESSAGES],
  events: MESSAGE_EVENTS,
  apply: (rows, event) => {
    const actor = addressOf(event.actor);
    if (event.type === "message.read") markRead(rows, actor, event.data.messages);
    else if (event.type === "room.joined") join(rows, actor, event.data.room);
    else if (event.type === "room.left") {
      const kept = roomsOf(rows, actor).filter((room) => room !== event.data.room);
      ROOMS.set(rows, actor, kept);
    } else if (!event.erased) {
      const message = messageFrom(event);
      if (message.room !== null) join(rows, actor, message.room);
      MESSAGES.set(rows, message.id, message);
      for (const feed of [EVERYTHING, ...feedsOf(message)]) addMember(rows, feed, message.id);
      // A sender has read its own message, unless it wrote to itself: two processes may share a name.
      if (message.to !== actor && !message.mentions.includes(actor)) markRead(rows, actor, [message.id]);
    }
  },
});

export function unreadBy(rows: Index, { actor, limit, mentions, room }: InboxRequest): Unread {
  const reader = addressOf(actor);
  const isWanted = (id: string): boolean =>
    !READ.get(rows, [reader, id]) && (room === undefined || MESSAGES.get(rows, id)?.room === room);
  const feeds = mentions
    ? [ownFeed(reader)]
    : room
      ? [ownFeed(reader), roomFeed(room)]
      : followedBy(rows, reader);
  const ids = new Set(feeds.flatMap((feed) => take(afterBookmark(rows, reader, feed), limit + 1, isWanted)));
  return { messages: messagesWith(rows, [...ids].sort().slice(0, limit)), hasMore: ids.size > limit };
}

/** The newest messages of one room, or of all. */
export function recentMessages(rows: Index, room: string | undefined, limit: number): Unread {
  const ids = take(membersBackwards(rows, room === undefined ? EVERYTHING : roomFeed(room)), limit + 1);
  return { messages: messagesWith(rows, ids.slice(0, limit).reverse()), hasMore: ids.length > limit };
}

function messagesWith(rows: Index, ids: readonly string[]): Message[] {
  return ids.map((id) => MESSAGES.get(rows, id) as Message);
}

export function readUnread(rows: Index, request: InboxRequest): Decided<Unread> {
  const result = structuredClone(unreadBy(rows, request));
  const messages = result.messages.map(({ id }) => id);
  const events = messages.length === 0 ? [] : [draft(MessagesRead, { messages }, { actor: request.actor })];
  return { events, result };
}

export function setMembership(rows: Index, actor: string, room: string, isMember: boolean): Draft[] {
  if (roomsOf(rows, actor).includes(room) === isMember) return [];
  return [draft(isMember ? RoomJoined : RoomLeft, { room })];
}
