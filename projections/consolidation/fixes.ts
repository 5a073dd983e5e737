// Finds a failed command followed by its fix, in agents' tool calls and in receipts.
// A success after an edit is left out: the code was wrong and is now right, which teaches nothing.
import { ToolCalled, ToolSettled } from "../activity/events.js";
import { CheckRan } from "../evidence/events.js";
import type { EventOf } from "../kernel/event.js";
import { clip, firstFew, shellWords } from "../kernel/text.js";
import { programOf, type SimpleCommand, simpleCommands } from "../shared/shell.js";
import type { Candidate } from "./rules.js";

export const FIX_SOURCES = [ToolCalled, ToolSettled, CheckRan] as const;

type Call = EventOf<typeof ToolCalled>;
type Run = EventOf<typeof CheckRan>;

/** A fix, and the failed run whose output says what was wrong, if Cairn kept that. */
export type Fix = Candidate & { readonly failure?: Run };

/** Programs that mostly inspect. Their failure is a normal result or a typo, and teaches nothing. */
const READ_ONLY =
  /^(?:cairn|cat|cd|diff|echo|fd|find|grep|head|ls|pwd|rg|sed|sleep|sort|stat|tail|tee|test|true|wc|which|\[)$/;
/** A success that comes later than this many calls is other work. */
const MAX_STEPS = 12;
const MAX_ADDED_WORDS = 3;
const MAX_COMMAND_LENGTH = 200;
const MAX_UNSETTLED = 1000;

function spelled(command: string | null): string {
  return `\`${clip((command ?? "").replace(/\s+/g, " "), MAX_COMMAND_LENGTH)}\``;
}

/** A line's arguments, without its `READ_ONLY` commands. Empty if it ends in one, which sets the exit status. */
function workArgs({ data }: Call): readonly string[] {
  const commands = simpleCommands(data.command ?? "");
  const isReadOnly = ({ words }: SimpleCommand): boolean => READ_ONLY.test(programOf(words));
  return commands.slice(-1).every(isReadOnly)
    ? []
    : commands.flatMap((command) => (isReadOnly(command) ? [] : command.words));
}

/** The same work: a few arguments were added, or the program or one flag changed, but no operand. */
function isCorrection(failed: readonly string[], worked: readonly string[]): boolean {
  const [lost, ...more] = failed.filter((word) => !worked.includes(word));
  const isSwap =
    lost === undefined ||
    (failed.length > 1 && more.length === 0 && (lost === failed[0] || lost.startsWith("-")));
  return (
    failed.length > 0 &&
    isSwap &&
    worked.length >= failed.length &&
    worked.length <= failed.length + MAX_ADDED_WORDS
  );
}

export class FixFinder {
  /** By session: the calls since the oldest failure that may still be fixed. */
  readonly #trails = new Map<string, Call[]>();
  readonly #unsettled = new Map<string, Call>();
  readonly #failedRuns = new Map<string, Run>();

  /** Takes each log's events in order. */
  next(event: EventOf<(typeof FIX_SOURCES)[number]>): Fix | null {
    if (event.erased) return null;
    if (event.type === "check.ran") return this.#nextRun(event);
    if (event.type === "agent.tool_settled") {
      const call = this.#unsettled.get(event.data.sighting);
      return call
        ? this.#nextCall({ ...call, data: { ...call.data, outcome: event.data.outcome } }, [event.id])
        : null;
    }
    const { kind, outcome, sighting } = event.data;
    if (kind !== "shell" && kind !== "edit") return null;
    if (kind === "edit" || outcome !== "unknown") return this.#nextCall(event, []);
    if (this.#unsettled.size === MAX_UNSETTLED)
      this.#unsettled.delete(this.#unsettled.keys().next().value as string);
    if (sighting !== null) this.#unsettled.set(sighting, event);
    return null;
  }

  #nextCall(call: Call, settling: readonly string[]): Fix | null {
    const session = call.session ?? call.data.worktree;
    const trail = this.#trails.get(session) ?? [];
    const hasFailed = ({ data }: Call): boolean => data.kind === "shell" && data.outcome === "failed";
    const words =
      call.data.kind === "shell" && call.data.outcome === "ok" && trail.length > 0 ? workArgs(call) : [];
    const place =
      words.length === 0
        ? -1
        : trail.findLastIndex((other) => hasFailed(other) && isCorrection(workArgs(other), words));
    const rest = place === -1 ? [...trail, call].slice(-MAX_STEPS) : [];
    const first = rest.findIndex(hasFailed);
    if (first === -1) this.#trails.delete(session);
    else this.#trails.set(session, rest.slice(first));
    return place === -1 ? null : fixOf(trail[place] as Call, trail.slice(place + 1), call, settling);
  }

  #nextRun(run: Run): Fix | null {
    const { name, worktree, outcome, command, workflow, before } = run.data;
    const key = `${worktree} ${name}`;
    const failure = this.#failedRuns.get(key);
    if (outcome === "failed") this.#failedRuns.set(key, run);
    if (outcome !== "passed" || failure === undefined) return null;
    this.#failedRuns.delete(key);
    if (failure.data.before !== before) return null;
    const [failed, worked] = [failure.data.command, command].map((words) => spelled(shellWords(words)));
    const text = `${failed} failed, ${failed === worked ? "then passed on the same content" : `and ${worked} worked`}.`;
    const sources = [failure.id, run.id];
    return { ...AS_FIX, text, sources, author: run.actor, workflow, failure };
  }
}

const AS_FIX = { kind: "gotcha", origin: "fix", files: [] } as const;

function fixOf(failed: Call, between: Call[], worked: Call, settling: readonly string[]): Fix | null {
  if (between.some(({ data }) => data.kind === "edit" && data.outcome !== "failed")) return null;
  const steps = between.filter((call) => call.data.outcome === "ok" && workArgs(call).length > 0);
  const commands = steps.map(({ data }) => spelled(data.command));
  const isSame = failed.data.command === worked.data.command;
  if (isSame && commands.length === 0) return null;
  const after = commands.length === 0 ? "" : ` after running ${firstFew(commands, 2)}`;
  const text = `${spelled(failed.data.command)} failed, and ${isSame ? "" : `${spelled(worked.data.command)} `}worked${after}.`;
  const sources = [...[failed, ...steps, worked].map(({ id }) => id), ...settling];
  return { ...AS_FIX, text, sources, author: worked.actor, workflow: null };
}

/** Adds the line of a failure's output that most likely says what was wrong. */
export function withSymptom(candidate: Candidate, output: string): Candidate {
  const lines = output.split("\n").filter((line) => line.trim() !== "");
  const symptom =
    lines.find((line) => /error|exception|cannot|not found|missing|denied|refused/i.test(line)) ??
    lines.at(-1);
  return symptom === undefined
    ? candidate
    : { ...candidate, text: `${candidate.text} It had said: ${clip(symptom.trim(), MAX_COMMAND_LENGTH)}` };
}
