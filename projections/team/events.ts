// These shapes are stored, and never change.
// The actor of a claim is its holder. `expiresAt` is an ISO time, so times compare as text.

import * as Schema from "effect/Schema";
import { TreeMark } from "../evidence/events.js";
import { counted, firstFew, minute } from "../kernel/text.js";
import { builtInEvent } from "../shared/built-in.js";
import { Text, Texts } from "../shared/schema.js";
import { closingFacts, closingWords, describeClosing, GateWeakened } from "../workflow/events.js";

export const HIGHEST_PRIORITY = 1000;
export const Priority = Schema.Int.check(Schema.isBetween({ minimum: 0, maximum: HIGHEST_PRIORITY }));

const MaybeText = Schema.NullOr(Text);
const ofAttempt = { task: Text, attempt: Schema.Int };
const terms = { dependsOn: Texts, priority: Priority, role: MaybeText, assignee: MaybeText };

/** A task joined the shared list. */
export const TaskAdded = builtInEvent("task.added", {
  facts: { task: Text, ...terms, checks: Texts, maxAttempts: Schema.Int },
  words: { title: Text, description: MaybeText, files: Texts },
  describe: ({ task, title }) => `${task}: ${title}`,
});

/** A task was changed. A field that is absent stays as it was. */
export const TaskEdited = builtInEvent("task.edited", {
  facts: {
    task: Text,
    dependsOn: Schema.optional(terms.dependsOn),
    priority: Schema.optional(terms.priority),
    role: Schema.optional(terms.role),
    assignee: Schema.optional(terms.assignee),
  },
  words: { title: Schema.optional(Text), description: Schema.optional(Text) },
  describe: ({ task, ...changes }) => `${task}: ${Object.keys(changes).join(", ")}`,
});

/** Its actor holds a task until `expiresAt`. */
export const TaskClaimed = builtInEvent("task.claimed", {
  facts: { ...ofAttempt, expiresAt: Text },
  words: {},
  describe: ({ task, attempt, expiresAt }) => `${task}, attempt ${attempt}, until ${minute(expiresAt)}`,
});

/** A lease was extended. */
export const TaskRenewed = builtInEvent("task.renewed", {
  facts: { ...ofAttempt, expiresAt: Text },
  words: {},
  describe: ({ task, expiresAt }) => `${task}, until ${minute(expiresAt)}`,
});

/** An attempt ended with the task undone. One that was `released` does not count against the task. */
export const TaskReleased = builtInEvent("task.released", {
  facts: { ...ofAttempt, outcome: Schema.Literals(["released", "failed", "lapsed"]) },
  words: { reason: MaybeText },
  describe: ({ task, outcome, reason }) => `${task} ${outcome}${reason === null ? "" : `: ${reason}`}`,
});

/** A task was closed, with what its gate found. */
export const TaskCompleted = builtInEvent("task.completed", {
  facts: { ...ofAttempt, ...closingFacts },
  words: closingWords,
  describe: (closing) => `${closing.task} ${describeClosing(closing)}`,
});

const withReason = {
  facts: { task: Text },
  words: { reason: Text },
  describe: ({ task, reason }: { task: string; reason: string }): string => `${task}: ${reason}`,
};

/** A task was dropped. */
export const TaskCancelled = builtInEvent("task.cancelled", withReason);
/** A task is pending again, with all its attempts. */
export const TaskReopened = builtInEvent("task.reopened", withReason);

/** A task got a worktree. Its path is not stored, since git's list of worktrees gives it back. */
export const WorktreeAdded = builtInEvent("task.worktree_added", {
  facts: { task: Text, worktree: Text, tree: Schema.NullOr(TreeMark) },
  words: { branch: Text, base: MaybeText },
  describe: ({ task, branch }) => `${task} on ${branch}`,
});

/** A task's worktree was removed. */
export const WorktreeRemoved = builtInEvent("task.worktree_removed", {
  facts: { task: Text, worktree: Text },
  words: {},
  describe: ({ task }) => task,
});

export const TASK_EVENTS = [
  TaskAdded,
  TaskEdited,
  TaskClaimed,
  TaskRenewed,
  TaskReleased,
  TaskCompleted,
  GateWeakened,
  TaskCancelled,
  TaskReopened,
  WorktreeAdded,
  WorktreeRemoved,
] as const;

/** Its actor means to change these paths, until `expiresAt`. */
export const FilesClaimed = builtInEvent("file.claimed", {
  facts: { expiresAt: Text },
  words: { files: Texts, reason: MaybeText },
  describe: ({ files, expiresAt }) => `${firstFew(files, 5)}, until ${minute(expiresAt)}`,
});

/** Its actor gave up the claims on these paths, and on whatever is inside them. */
export const FilesReleased = builtInEvent("file.released", {
  facts: {},
  words: { files: Texts },
  describe: ({ files }) => firstFew(files, 5),
});

/** A message to an actor or a room. With neither `to` nor `room`, it is for everyone. */
export const MessageSent = builtInEvent("message.sent", {
  facts: { to: MaybeText, room: MaybeText },
  words: { text: Text },
  describe: ({ to, room, text }) => `To ${to ?? (room === null ? "everyone" : `#${room}`)}: ${text}`,
});

/** Its actor has read these messages. */
export const MessagesRead = builtInEvent("message.read", {
  facts: { messages: Texts },
  words: {},
  describe: ({ messages }) => counted(messages.length, "message"),
});

const ofRoom = {
  facts: { room: Text },
  words: {},
  describe: ({ room }: { room: string }): string => `#${room}`,
};

/** Its actor follows a room. */
export const RoomJoined = builtInEvent("room.joined", ofRoom);
/** Its actor no longer follows a room. */
export const RoomLeft = builtInEvent("room.left", ofRoom);

export const MESSAGE_EVENTS = [MessageSent, MessagesRead, RoomJoined, RoomLeft] as const;

/** A bridge to IRC was first started. `bridge` is a hash of its room, server and channel. */
export const BridgeOpened = builtInEvent("_bridge.opened", {
  log: "activity",
  isLocal: false,
  facts: { bridge: Text, room: Text },
  words: { channel: Text },
  describe: ({ room, channel }) => `#${room} to ${channel}`,
});

/** A bridge has begun to send this many lines of a message, and the server has confirmed this many. */
export const BridgeAdvanced = builtInEvent("_bridge.advanced", {
  log: "activity",
  isLocal: false,
  facts: { bridge: Text, message: Text, begun: Schema.Int, confirmed: Schema.Int },
  words: {},
  describe: ({ message, confirmed }) => `${counted(confirmed, "line")} of ${message}`,
});

/** Its actor has seen the work log up to the event `through`, and this worktree with this content. */
export const ChangesSeen = builtInEvent("changes.seen", {
  log: "activity",
  facts: { worktree: Text, through: MaybeText, tree: Schema.NullOr(TreeMark) },
  words: {},
  describe: ({ through }) => `Up to ${through ?? "the start"}`,
});
