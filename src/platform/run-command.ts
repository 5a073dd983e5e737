import type { ChildProcess } from "node:child_process";
import { constants } from "node:os";
import { Capture, type OutputStream } from "./capture.js";
import { startProcess } from "./process.js";
import { withUsablePipes } from "./sandbox.js";
import { IS_WINDOWS } from "./windows.js";

export interface CommandRequest {
  readonly command: readonly string[];
  readonly cwd: string;
  readonly timeoutSeconds: number | undefined;
  /** Aborting any of them stops the command. If the reason is a signal's name, that signal is sent. */
  readonly signals: readonly (AbortSignal | undefined)[];
  readonly inheritsInput: boolean;
  /** If it returns a promise, the command's output waits for that. */
  readonly onOutput: ((chunk: Uint8Array, stream: OutputStream) => unknown) | undefined;
  /** Receives the output of both streams in whole lines. */
  readonly onLines?: ((lines: Buffer) => void) | undefined;
}

type Outcome = "passed" | "failed" | "timed_out" | "interrupted";

export interface CommandResult {
  readonly outcome: Outcome;
  /** As a shell would report it. */
  readonly exitCode: number;
  readonly durationMs: number;
  readonly output: Capture;
}

const TIMED_OUT = 124;
const NOT_EXECUTABLE = 126;
const NOT_FOUND = 127;
/** How long a command has to end after it is asked to. */
const GRACE_MS = 2000;
/** How long output is awaited after the exit, since a process left in the background may hold the pipes open. */
const DRAIN_MS = 300;

export function runCommand(request: CommandRequest): Promise<CommandResult> {
  const { command, cwd, timeoutSeconds, signals, inheritsInput, onOutput } = request;
  const signal = AbortSignal.any(signals.filter((given) => given !== undefined));
  const [program] = command;
  const output = new Capture(request.onLines);
  const began = performance.now();

  return new Promise((resolve) => {
    // A group of its own, so that stopping the command also stops whatever it started.
    const child = startProcess(withUsablePipes(command), {
      cwd,
      detached: !IS_WINDOWS,
      stdio: [inheritsInput ? "inherit" : "ignore", "pipe", "pipe"],
    });
    const timers: NodeJS.Timeout[] = [];
    let stopped: Pick<CommandResult, "outcome" | "exitCode"> | null = null;
    let ended: Omit<CommandResult, "output"> | null = null;

    const emit = (stream: OutputStream, chunk: Buffer): void => {
      output.add(stream, chunk);
      const taken = onOutput?.(chunk, stream);
      // Once the command has ended, only what its pipes hold is left, and that must not be lost.
      if (!(taken instanceof Promise) || ended !== null) return;
      const resume = (): unknown => child[stream]?.resume();
      child[stream]?.pause();
      taken.then(resume, resume);
    };
    const stop = (outcome: Outcome, sent: NodeJS.Signals, exitCode: number): void => {
      if (ended !== null) return;
      stopped ??= { outcome, exitCode };
      signalGroup(child, sent);
      timers.push(setTimeout(() => signalGroup(child, "SIGKILL"), GRACE_MS));
    };
    const interrupt = (): void => {
      const sent: NodeJS.Signals = Object.hasOwn(constants.signals, signal.reason)
        ? signal.reason
        : "SIGTERM";
      stop("interrupted", sent, exitCodeOf(sent));
    };
    const end = (exitCode: number): void => {
      const durationMs = Math.round(performance.now() - began);
      ended ??= { outcome: exitCode === 0 ? "passed" : "failed", exitCode, ...stopped, durationMs };
      for (const stream of [child.stdout, child.stderr]) stream?.resume();
      timers.push(setTimeout(() => setImmediate(finish), DRAIN_MS));
    };
    const finish = (): void => {
      if (stopped !== null) signalGroup(child, "SIGKILL");
      for (const timer of timers) clearTimeout(timer);
      signal.removeEventListener("abort", interrupt);
      for (const stream of [child.stdout, child.stderr]) stream?.destroy();
      if (ended !== null) resolve({ ...ended, output });
    };

    child.stdout?.on("data", (chunk: Buffer) => emit("stdout", chunk));
    child.stderr?.on("data", (chunk: Buffer) => emit("stderr", chunk));
    child.on("error", ({ code }: NodeJS.ErrnoException) => {
      const problem = code === "ENOENT" ? "command not found" : `cannot be run (${code})`;
      const hint = IS_WINDOWS && program === "sh" ? ". This line needs the shell of Git for Windows." : "";
      emit("stderr", Buffer.from(`${program}: ${problem}${hint}\n`));
      end(code === "ENOENT" ? NOT_FOUND : NOT_EXECUTABLE);
    });
    child.on("exit", (code, killedBy) => end(code ?? exitCodeOf(killedBy ?? "SIGKILL")));
    child.on("close", finish);
    if (timeoutSeconds !== undefined)
      timers.push(setTimeout(() => stop("timed_out", "SIGTERM", TIMED_OUT), timeoutSeconds * 1000));
    if (signal.aborted) interrupt();
    else signal.addEventListener("abort", interrupt);
  });
}

function exitCodeOf(signal: NodeJS.Signals): number {
  return 128 + constants.signals[signal];
}

function signalGroup(child: ChildProcess, signal: NodeJS.Signals): void {
  try {
    if (IS_WINDOWS) child.kill();
    else if (child.pid !== undefined) process.kill(-child.pid, signal);
  } catch {
    // The whole group has already ended.
  }
}
