// These shapes are stored, and never change.

import * as Schema from "effect/Schema";
import { CheckState, Claim, Command, Outcome, TreeMark, Weakening } from "../evidence/events.js";
import { counted } from "../kernel/text.js";
import { builtInEvent } from "../shared/built-in.js";
import { Text, Texts } from "../shared/schema.js";

const tree = Schema.NullOr(TreeMark);
const ofPhase = { workflow: Text, phase: Text };
const phaseRules = { dependsOn: Texts, checks: Texts };
const phaseDetails = { title: Text, description: Schema.String, acceptance: Texts, files: Texts };

/** `verified`: every required check was fresh. `unverified`: none was required. `overridden`: the gate said no. */
const StoredVerdict = Schema.Literals(["verified", "unverified", "overridden"]);
/** `weakened`: the checks passed, but ask less than they did, and a reason is on record. */
export type Verdict = typeof StoredVerdict.Type | "weakened";

/** A required check, as the gate found it. */
const Finding = Schema.Struct({
  name: Text,
  standing: CheckState,
  receipt: Schema.NullOr(
    Schema.Struct({ id: Text, outcome: Outcome, exitCode: Schema.Int, durationMs: Schema.Int }),
  ),
});

/** At most the first few hundred paths, and how many there were. */
const Paths = Schema.Struct({ paths: Schema.Array(Schema.String), count: Schema.Int });
export type Paths = typeof Paths.Type;

export const closingFacts = { verdict: StoredVerdict, findings: Schema.Array(Finding), tree };
export const closingWords = {
  summary: Text,
  why: Schema.NullOr(Text),
  override: Schema.NullOr(Text),
  claims: Schema.Array(Claim),
  risks: Texts,
  changed: Paths,
  /** The command of each finding's receipt. */
  commands: Schema.Array(Command),
};

export type Closing = Schema.Struct.Type<typeof closingFacts & typeof closingWords>;

/** A closing as the state has it, once the `_gate.weakened` after it has been applied. */
export type Judged<Stored extends Closing> = Omit<Stored, "verdict"> & { readonly verdict: Verdict };

export function describeClosing({ verdict, override, summary }: Closing): string {
  return `(${verdict}${override === null ? "" : `; override: ${override}`}): ${summary}`;
}

/** A workflow began in a worktree, with the phases of its plan. */
export const WorkflowStarted = builtInEvent("workflow.started", {
  facts: {
    workflow: Text,
    worktree: Text,
    checks: Texts,
    phases: Schema.Array(Schema.Struct({ id: Text, ...phaseRules })),
    tree,
  },
  words: {
    goal: Text,
    branch: Schema.NullOr(Schema.String),
    folder: Schema.String,
    /** One for each of `phases`. */
    details: Schema.Array(Schema.Struct(phaseDetails)),
  },
  describe: ({ workflow, phases, goal }) => `${workflow}, ${counted(phases.length, "phase")}: ${goal}`,
});

/** What a workflow's gates compare with. It follows the start in the same commit. */
export const WorkflowBased = builtInEvent("_workflow.based", {
  facts: {
    workflow: Text,
    /** The event that started it. */
    start: Text,
    commit: Schema.NullOr(Text),
    /** The blob with the tests and settings that were not committed. */
    sources: Schema.NullOr(Text),
  },
  words: {
    checks: Schema.NullOr(
      Schema.Array(
        Schema.Struct({
          name: Text,
          command: Command,
          isRequired: Schema.Boolean,
          paths: Schema.optional(Texts),
        }),
      ),
    ),
    /** From the top of the tree. */
    planFile: Schema.NullOr(Text),
  },
  describe: ({ workflow, commit }) => `${workflow}, from ${commit?.slice(0, 12) ?? "no commit"}`,
  blobs: ({ sources }) => (sources === null ? [] : [sources]),
});

/** A version of a workflow's plan. The events that add or revise its phases come before it, in the same commit. */
export const PlanStored = builtInEvent("_plan.stored", {
  facts: {
    workflow: Text,
    /** For the first version, the event that started the workflow. */
    start: Schema.optionalKey(Text),
    format: Text,
    /** The blob with the plan as it was written. */
    blob: Text,
    /** In the plan's order. */
    phases: Schema.Array(Schema.Struct({ id: Text, digest: Text })),
    checks: Texts,
    droppedChecks: Texts,
  },
  words: { source: Schema.NullOr(Text), rules: Schema.String },
  describe: ({ workflow, phases, source }) =>
    `${workflow}, ${counted(phases.length, "phase")}${source === null ? "" : `, from ${source}`}`,
  blobs: ({ blob }) => [blob],
});

/** What a phase asks for was changed, in the plan or by command. */
export const PhaseRevised = builtInEvent("_phase.revised", {
  facts: { ...ofPhase, ...phaseRules, droppedChecks: Texts, isByCommand: Schema.Boolean },
  words: { ...phaseDetails, droppedCriteria: Texts, reason: Schema.NullOr(Text) },
  describe: ({ phase, title, droppedChecks, droppedCriteria }) =>
    [`${phase}: ${title}`, ...[...droppedCriteria, ...droppedChecks].map((text) => `Dropped: ${text}`)].join(
      " | ",
    ),
});

/** A workflow goes on in another worktree, or on another branch. */
export const WorkflowMoved = builtInEvent("_workflow.moved", {
  facts: { workflow: Text, worktree: Text },
  words: { branch: Schema.NullOr(Schema.String), folder: Schema.String },
  describe: ({ workflow, branch, folder }) => `${workflow}, to ${branch ?? folder}`,
});

/** A reason was given for weakened checks. If a gate took it, this follows the gate's event in the same commit. */
export const GateWeakened = builtInEvent("_gate.weakened", {
  facts: {
    workflow: Schema.NullOr(Text),
    phase: Schema.NullOr(Text),
    task: Schema.NullOr(Text),
    /** The gate's event, whose stored verdict is `overridden`. */
    closing: Schema.NullOr(Text),
    /** Whether the gate had no other objection, so that its verdict is `weakened`. */
    isOnlyObjection: Schema.Boolean,
    /** Whether the reason was given at an earlier gate. */
    isRepeat: Schema.Boolean,
    fingerprint: Schema.NullOr(Text),
  },
  words: { reason: Text, branch: Schema.NullOr(Schema.String), weakenings: Schema.Array(Weakening) },
  describe: ({ reason, weakenings }) =>
    `${weakenings.map(({ detail }) => `${detail} `).join("")}Reason: ${reason}`,
});

/** A workflow was closed, with what its gate found. */
export const WorkflowFinished = builtInEvent("workflow.finished", {
  facts: { workflow: Text, ...closingFacts },
  words: { ...closingWords, next: Schema.NullOr(Text), uncommitted: Schema.NullOr(Paths) },
  describe: (closing) => `${closing.workflow} ${describeClosing(closing)}`,
});

/** A workflow was given up. */
export const WorkflowAbandoned = builtInEvent("workflow.abandoned", {
  facts: { workflow: Text },
  words: { reason: Text },
  describe: ({ workflow, reason }) => `${workflow}: ${reason}`,
});

/** A phase joined an open workflow. */
export const PhaseAdded = builtInEvent("phase.added", {
  facts: { ...ofPhase, ...phaseRules },
  words: phaseDetails,
  describe: ({ phase, title }) => `${phase}: ${title}`,
});

/** Work on a phase began, or began again after a block. */
export const PhaseStarted = builtInEvent("phase.started", {
  facts: { ...ofPhase, tree },
  words: {},
  describe: ({ phase }) => phase,
});

/** A phase was closed, with what its gate found. */
export const PhaseCommitted = builtInEvent("phase.committed", {
  facts: { ...ofPhase, ...closingFacts },
  words: closingWords,
  describe: (closing) => `${closing.phase} ${describeClosing(closing)}`,
});

const withReason = {
  facts: ofPhase,
  words: { reason: Text },
  describe: ({ phase, reason }: { phase: string; reason: string }): string => `${phase}: ${reason}`,
};

/** Something stops a phase. */
export const PhaseBlocked = builtInEvent("phase.blocked", withReason);
/** A phase was left out. */
export const PhaseSkipped = builtInEvent("phase.skipped", withReason);
/** A phase is pending again. */
export const PhaseReopened = builtInEvent("phase.reopened", withReason);

export const WORKFLOW_EVENTS = [
  WorkflowStarted,
  WorkflowBased,
  WorkflowMoved,
  PlanStored,
  PhaseRevised,
  GateWeakened,
  WorkflowFinished,
  WorkflowAbandoned,
  PhaseAdded,
  PhaseStarted,
  PhaseCommitted,
  PhaseBlocked,
  PhaseSkipped,
  PhaseReopened,
] as const;
