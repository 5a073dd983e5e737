// Every program that Cairn starts goes through here.

import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";
import crossSpawn from "cross-spawn";
import { CairnError, messageOf } from "../../projections/kernel/errors.js";
import { MEBIBYTE } from "./text-file.js";
import { findPosixShell, findProgram, IS_WINDOWS, isSameInCmd } from "./windows.js";

const KILL_TIMEOUT_MS = 30_000;

export interface ProcessRequest extends Pick<SpawnOptions, "cwd" | "env" | "shell" | "signal" | "timeout"> {
  /** Its standard input, or an open file that holds it. */
  readonly input?: string | Uint8Array | number;
  /** Keeps the input open until the first output, for a server that would stop when its input ends. */
  readonly awaitsAnswer?: boolean | undefined;
  /** An open file that takes the output. */
  readonly output?: number | undefined;
  readonly maxBytes?: number;
}

export interface ProcessResult {
  readonly stdout: Buffer;
  /** Its error output, or how it ended. Null if it exited with 0. */
  readonly failure: string | null;
  readonly stderr: string;
}

/** `env` extends this process's variables. Cairn's secrets are withheld, since the programs run the code under review. */
export function startProcess(
  [program = "", ...args]: readonly string[],
  options: SpawnOptions,
): ChildProcess {
  const env = { ...process.env, ...options.env, CAIRN_SIGNING_KEY: undefined, CAIRN_HOST_TOKEN: undefined };
  if (!IS_WINDOWS) return spawn(program, args, { ...options, env });
  return withTreeKill(startOnWindows(program, args, { ...options, env, windowsHide: true }));
}

function startOnWindows(program: string, args: readonly string[], options: SpawnOptions): ChildProcess {
  const path = options.env?.PATH ?? process.env.PATH ?? "";
  const found = program === "sh" ? findPosixShell(path) : findProgram(program, path);
  const [flag, line = ""] = args;
  if (program === "sh" && found === undefined && flag === "-c" && args.length === 2 && isSameInCmd(line))
    return spawn(line, { ...options, shell: true });
  // Node refuses a batch file such as `npm.cmd`, and cross-spawn would hand any unknown name to cmd.
  const isDirect = found?.endsWith(".exe") ?? ["git", "sh"].includes(program);
  try {
    return (isDirect ? spawn : crossSpawn)(found ?? program, args, options);
  } catch (cause) {
    const hint = "Put the command in a script, and run that.";
    throw new CairnError("INVALID_INPUT", `${program} cannot be run: ${messageOf(cause)}.`, hint, cause);
  }
}

/** Windows has no process groups and no signals, and killing a batch file leaves its programs running. */
function withTreeKill(child: ChildProcess): ChildProcess {
  const killAlone = child.kill.bind(child);
  child.kill = (): boolean => {
    // The id of a process that has ended may be another's by now.
    if (child.pid === undefined || child.exitCode !== null || child.signalCode !== null) return false;
    const taskkill = findProgram("taskkill", process.env.PATH ?? "") ?? "taskkill.exe";
    const args = ["/pid", String(child.pid), "/t", "/f"];
    const { status } = crossSpawn.sync(taskkill, args, { timeout: KILL_TIMEOUT_MS, windowsHide: true });
    return killAlone("SIGKILL") || status === 0;
  };
  return child;
}

/** Runs a program to its end, and collects what it prints. */
export async function runProcess(
  command: readonly string[],
  { input = "", awaitsAnswer, output, maxBytes = MEBIBYTE, ...options }: ProcessRequest,
): Promise<ProcessResult> {
  const child = startProcess(command, {
    ...options,
    stdio: [typeof input === "number" ? input : "pipe", output ?? "pipe", "pipe"],
  });
  child.stdin?.on("error", () => {}).write(input as string | Uint8Array);
  if (awaitsAnswer) child.stdout?.once("data", () => child.stdin?.end());
  else child.stdin?.end();

  const printed = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
  return new Promise((resolve) => {
    let bytes = 0;
    const stderr = (): string => Buffer.concat(printed.stderr).toString().trim();
    const end = (failure: string | null): void =>
      resolve({ stdout: Buffer.concat(printed.stdout), stderr: stderr(), failure });
    const kill = (failure: string): void => {
      end(failure);
      child.kill("SIGKILL");
    };
    for (const stream of ["stdout", "stderr"] as const) {
      child[stream]?.on("data", (chunk: Buffer) => {
        bytes += chunk.length;
        if (bytes <= maxBytes) printed[stream].push(chunk);
        else if (!child.killed) kill(`its output is over ${maxBytes / MEBIBYTE} MiB`);
      });
    }
    child.on("error", (error) => kill(messageOf(error.cause ?? error)));
    child.on("close", (status, signal) => end(status === 0 ? null : stderr() || `exit ${status ?? signal}`));
  });
}
