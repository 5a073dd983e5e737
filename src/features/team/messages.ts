import { MessageSent } from "../../../projections/team/events.js";
import {
  type Message,
  mail,
  messageFrom,
  recentMessages,
  roomsOf,
  setMembership,
  type Unread,
  unreadBy,
} from "../../../projections/team/messages.js";
import { addressOf, requireName } from "../../../projections/team/names.js";
import { messageLine } from "../../../projections/team/views.js";
import {
  CurrentLedger,
  fail,
  type Op,
  type OpGen,
  query,
  record,
  transact,
  withJournal,
} from "../../operation/context.js";
import { at, count, flag, optionalText, seconds, text } from "../../operation/fields.js";
import { defineOperation, type Operation } from "../../operation/operation.js";
import { withRedactions } from "../../operation/recorded.js";
import { pollUntil } from "../../operation/waiting.js";
import { takeUnread } from "./notices.js";

export interface Rooms {
  /** The rooms that you are in. */
  readonly rooms: readonly string[];
}

const DEFAULT_LIMIT = 50;
const MAX_READ_AT_ONCE = 10_000;

const selection = {
  mentions: flag("only direct messages and mentions"),
  room: optionalText("only this room's"),
  limit: count(`at most this many (default: ${DEFAULT_LIMIT})`),
};

interface Selection {
  readonly mentions?: boolean | undefined;
  readonly room?: string | undefined;
  readonly limit?: number | undefined;
}

function selected({ mentions, room, limit = DEFAULT_LIMIT }: Selection): Selection & { limit: number } {
  return { mentions, room: room && requireName(room, "room"), limit: Math.min(limit, MAX_READ_AT_ONCE) };
}

function take(input: Selection): Op<Unread> {
  return withJournal((journal) => takeUnread(journal, { ...selected(input), actor: journal.author.actor }));
}

const listing = {
  text: ({ messages }: Unread): string => messages.map(messageLine).join("\n"),
  notice: ({ messages, hasMore }: Unread): string | null =>
    hasMore ? "There are more." : messages.length === 0 ? "No messages." : null,
};

export const send = defineOperation({
  name: "message send",
  description: "Send a message to one actor, to a room or to everyone. @NAME mentions an actor",
  example: 'cairn message send "@codex the parser is ready for review" --room build',
  mcp: true,
  input: {
    text: text("the message"),
    to: optionalText("the actor that it is for"),
    room: optionalText("the room that it is for, which you then join"),
  },
  cli: { positional: ["text"] },
  *run(input): OpGen<Message & { readonly redactions: number }> {
    if (input.to !== undefined && input.room !== undefined) {
      const hint = "Give one of them. To reach an actor in a room, write @NAME in the text.";
      return yield* fail("INVALID_INPUT", "A message cannot be for both an actor and a room.", hint);
    }
    const room = input.room ?? (input.to?.startsWith("#") ? input.to : null);
    const to = room === null && input.to !== undefined ? addressOf(input.to) : null;
    const { event, redactions } = yield* record(MessageSent, {
      text: input.text,
      to,
      room: room && requireName(room, "room"),
    });
    return { ...messageFrom(event), redactions };
  },
  text: (sent) => withRedactions(sent, messageLine(sent)),
});

export const inbox = defineOperation({
  name: "message inbox",
  description: "List your unread messages, and leave them unread",
  example: "cairn message inbox --mentions",
  mcp: true,
  isReadOnly: true,
  input: { ...selection, at },
  *run(input): OpGen<Unread> {
    const { actor } = (yield* CurrentLedger).journal.author;
    return yield* query({ mail }, (states) => unreadBy(states.mail, { ...selected(input), actor }), input.at);
  },
  ...listing,
});

export const read = defineOperation({
  name: "message read",
  description: "List your unread messages, and mark them as read",
  example: "cairn message read",
  mcp: true,
  input: selection,
  run: (input): Op<Unread> => take(input),
  ...listing,
});

export const wait = defineOperation({
  name: "message wait",
  description: "Wait until there is something to read, and read it. Exits 1 if nothing came",
  example: "cairn message wait --mentions --timeout 0.1",
  mcp: true,
  input: { ...selection, timeout: seconds("give up after this many seconds (default: never)") },
  run: (input): Op<Unread> =>
    pollUntil(take(input), ({ messages }) => messages.length > 0, input.timeout ?? Number.POSITIVE_INFINITY),
  ...listing,
  exitStatus: ({ messages }) => (messages.length === 0 ? 1 : 0),
});

export const list = defineOperation({
  name: "message list",
  description: "List the newest messages, read or not",
  example: "cairn message list --room build",
  mcp: true,
  isReadOnly: true,
  input: { room: selection.room, limit: selection.limit, at },
  *run(input): OpGen<Unread> {
    const { room, limit } = selected(input);
    return yield* query({ mail }, (states) => recentMessages(states.mail, room, limit), input.at);
  },
  ...listing,
});

function membership(
  verb: "join" | "leave",
  description: string,
): Operation<{ readonly room: string }, Rooms> {
  return defineOperation({
    name: `message ${verb}`,
    description,
    example: `cairn message ${verb} build`,
    mcp: true,
    input: { room: text("the room's name") },
    cli: { positional: ["room"] },
    *run(input): OpGen<Rooms> {
      const { actor } = (yield* CurrentLedger).journal.author;
      const room = requireName(input.room, "room");
      yield* transact({ mail }, (states) => setMembership(states.mail, actor, room, verb === "join"));
      return yield* query({ mail }, (states) => ({ rooms: roomsOf(states.mail, actor) }));
    },
    text: ({ rooms }) => `You are in ${rooms.map((room) => `#${room}`).join(", ") || "no room"}.`,
  });
}

export const join = membership("join", "Have a room's messages come to your inbox from now on");
export const leave = membership("leave", "Stop following a room. Mentions of you still arrive");
