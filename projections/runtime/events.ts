// These shapes are stored, and never change.
// Each event's `session` is the session that it belongs to. Nothing here is redacted or syncs through git.
import * as Schema from "effect/Schema";
import type { EventDefinition } from "../kernel/event.js";
import { counted } from "../kernel/text.js";
import { type BuiltInOptions, builtInEvent } from "../shared/built-in.js";
import { type Fields, Text, Texts } from "../shared/schema.js";

type Data<Of extends Fields> = Schema.Struct.Type<Of>;

/** An event with a `blob` among its facts owns that blob. */
export function runtimeEvent<const Type extends string, Facts extends Fields, Words extends Fields>(
  type: Type,
  options: BuiltInOptions<Facts, Words>,
): EventDefinition<Type, Data<Facts & Words>, Data<Facts & Words>> {
  const blobs = ({ blob }: { readonly blob?: string | null }): string[] => (blob ? [blob] : []);
  return builtInEvent(type, { ...options, log: "activity", redact: false, isLocal: false, blobs });
}

export const MaybeText = Schema.NullOr(Text);
/** A stored value is in one of these two fields. */
export const blob = MaybeText;
export const json = MaybeText;

export const TurnOutcome = Schema.Literals(["completed", "failed", "interrupted"]);
export type TurnOutcome = typeof TurnOutcome.Type;

export const GoalStatus = Schema.Literals(["active", "paused", "blocked", "complete"]);
export type GoalStatus = typeof GoalStatus.Type;

/** A runtime's session began: anew, as a sub-agent, or as a fork. */
export const SessionOpened = runtimeEvent("session.opened", {
  facts: {
    worktree: Text,
    parent: MaybeText,
    forkOf: Schema.NullOr(Schema.Struct({ session: Text, turn: Schema.Int })),
  },
  words: { title: MaybeText },
  describe: ({ parent, forkOf }) =>
    forkOf
      ? `A fork of ${forkOf.session} after turn ${forkOf.turn}`
      : parent
        ? `A sub-agent of ${parent}`
        : "New",
});

/** A process took the session over, so a turn that was running is interrupted. */
export const SessionResumed = runtimeEvent("session.resumed", {
  facts: { worktree: Text },
  words: {},
  describe: () => "Resumed",
});

/** A message waits for the running turn's next boundary. */
export const SessionSteered = runtimeEvent("session.steered", {
  facts: {},
  words: { text: Text },
  describe: ({ text }) => text,
});

/** A turn began. `from` is the event with its prompt: a queued turn, a steering message or the goal. */
export const TurnStarted = runtimeEvent("turn.started", {
  facts: {
    turn: Schema.Int,
    source: Schema.Literals(["prompt", "steering", "queue", "goal"]),
    from: MaybeText,
  },
  words: { prompt: MaybeText },
  describe: ({ turn, source, prompt }) =>
    `Turn ${turn}${prompt === null ? `, from the ${source}` : `: ${prompt}`}`,
});

/** A turn ended, with its output in `json` or `blob`. */
export const TurnEnded = runtimeEvent("turn.ended", {
  facts: { turn: Schema.Int, outcome: TurnOutcome, blob },
  words: { json, reason: MaybeText },
  describe: ({ turn, outcome, reason }) => `Turn ${turn} ${outcome}${reason === null ? "" : `: ${reason}`}`,
});

/** A failed or interrupted turn runs again. */
export const TurnRetried = runtimeEvent("turn.retried", {
  facts: { turn: Schema.Int },
  words: {},
  describe: ({ turn }) => `Turn ${turn}`,
});

/** The runtime reached a safe place, and took these steering messages. */
export const BoundaryPassed = runtimeEvent("turn.boundary_passed", {
  facts: { key: MaybeText, messages: Texts },
  words: {},
  describe: ({ key, messages }) => `${key ?? "A boundary"}, with ${counted(messages.length, "message")}`,
});

/** A turn was queued. */
export const TurnQueued = runtimeEvent("queue.added", {
  facts: {},
  words: { text: Text },
  describe: ({ text }) => text,
});

/** A queued turn got another prompt. */
export const QueueEdited = runtimeEvent("queue.edited", {
  facts: { item: Text },
  words: { text: Text },
  describe: ({ text }) => text,
});

/** Turns were taken out of the queue. */
export const QueueTrimmed = runtimeEvent("queue.deleted", {
  facts: { items: Texts },
  words: {},
  describe: ({ items }) => counted(items.length, "turn"),
});

/** The queue was paused or resumed. */
export const QueueSwitched = runtimeEvent("queue.switched", {
  facts: { isPaused: Schema.Boolean },
  words: {},
  describe: ({ isPaused }) => (isPaused ? "Paused" : "Resumed"),
});

/** A session got a goal. */
export const GoalSet = runtimeEvent("goal.set", {
  facts: {},
  words: { text: Text },
  describe: ({ text }) => text,
});

/** A session's goal got another status. */
export const GoalChanged = runtimeEvent("goal.changed", {
  facts: { status: GoalStatus },
  words: { reason: MaybeText },
  describe: ({ status, reason }) => `${status}${reason === null ? "" : `: ${reason}`}`,
});

/** A step's key is a fact, or an erasure would let the step run again. `input` is a digest. */
const ofStep = { key: Text, attempt: Schema.Int, isNested: Schema.Boolean };
const input = MaybeText;

/** A durable step began. Until it has a result, it is unknown. */
export const StepStarted = runtimeEvent("step.started", {
  facts: ofStep,
  words: { input },
  describe: ({ key, attempt }) => `${key}, attempt ${attempt}`,
});

/** A durable step gave the result in `json` or `blob`. */
export const StepCompleted = runtimeEvent("step.completed", {
  facts: { ...ofStep, blob },
  words: { input, json },
  describe: ({ key }) => key,
});

/** A durable step threw, or was found to have taken no effect. */
export const StepFailed = runtimeEvent("step.failed", {
  facts: ofStep,
  words: { input, error: Schema.String },
  describe: ({ key, error }) => `${key}: ${error}`,
});

/** What a step threw, in `json`, and the number of the retry that follows, if one does. */
export const StepThrew = runtimeEvent("_step.threw", {
  facts: { key: Text, attempt: Schema.Int, retry: Schema.NullOr(Schema.Int) },
  words: { json },
  describe: ({ key, retry }) => `${key}${retry === null ? "" : `, before retry ${retry}`}`,
});

/** A run took or renewed a session's lease, or with no `until` ended it. */
export const SessionLeased = runtimeEvent("_session.leased", {
  facts: { holder: Text, until: MaybeText },
  words: {},
  describe: ({ until }) => (until === null ? "Ended" : `Until ${until}`),
});

/** A runtime saved the state in `json` or `blob`. */
export const CheckpointSaved = runtimeEvent("checkpoint.saved", {
  facts: { blob },
  words: { json, summary: MaybeText },
  describe: ({ summary }) => summary ?? "No summary",
});

export const SESSION_EVENTS = [
  SessionOpened,
  SessionResumed,
  SessionSteered,
  TurnStarted,
  TurnEnded,
  TurnRetried,
  BoundaryPassed,
  TurnQueued,
  QueueEdited,
  QueueTrimmed,
  QueueSwitched,
  GoalSet,
  GoalChanged,
  StepStarted,
  StepCompleted,
  StepFailed,
  StepThrew,
  SessionLeased,
  CheckpointSaved,
] as const;
