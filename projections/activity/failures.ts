// Which calls are failing, and when a failure is a repeat.
import type { CallOutcome, ToolKind } from "./events.js";
import { withNewest } from "./newest.js";

export interface ToolCall {
  readonly sighting: string | null;
  readonly at: string;
  readonly kind: ToolKind;
  /** The command, or the tool and its files. */
  readonly label: string;
}

export interface CallFailure extends ToolCall {
  readonly exitCode: number | null;
  readonly symptom: string | null;
  /** How many times in a row it has failed in this way. */
  readonly times: number;
  /** How many of these failures came after the last warning. */
  readonly unwarned: number;
}

type CallResult = Pick<CallFailure, "exitCode" | "symptom"> & { readonly outcome: CallOutcome };

export const MAX_CALLS = 8;
const REPEATS_UNTIL_STUCK = 3;

export function failingAfter(
  { failing, lastEditAt }: { readonly failing: readonly CallFailure[]; readonly lastEditAt: string },
  call: ToolCall,
  { outcome, exitCode, symptom }: CallResult,
): readonly CallFailure[] {
  if (outcome === "unknown") return failing;
  if (outcome === "ok") return failing.filter(({ label, at }) => label !== call.label || at > call.at);
  const last = failing.find(({ label }) => label === call.label);
  // Output often holds a time or an id, so a command that fails again with no edit in between counts as a repeat.
  const isRepeat = last && (last.symptom === symptom || (call.kind === "shell" && lastEditAt < last.at));
  const { times, unwarned } = isRepeat ? last : { times: 0, unwarned: 0 };
  const failure = { ...call, exitCode, symptom, times: times + 1, unwarned: unwarned + 1 };
  return withNewest(failing, failure, ({ label }) => label, MAX_CALLS);
}

export function isStuck({ unwarned }: CallFailure): boolean {
  return unwarned >= REPEATS_UNTIL_STUCK;
}

export function afterWarning(failure: CallFailure): CallFailure {
  return isStuck(failure) ? { ...failure, unwarned: 0 } : failure;
}
