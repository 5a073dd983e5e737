// The machine: one disk, a clock, and processes that take turns in an order that the seed decides.
import { writeSync } from "node:fs";
import { newDisk } from "./disk.js";
import { Random } from "./random.js";

const IS_TRACED = process.env.CAIRN_TEST_TRACE !== undefined;

/** The chance of each fault, at each point where it could strike. */
export interface Faults {
  switch: number;
  preempt: number;
  pause: number;
  kill: number;
  powerCut: number;
  diskFull: number;
  failedSync: number;
  clockJump: number;
  lock: "sound" | "stolen" | "absent" | "ignored";
}

export const NO_FAULTS: Faults = {
  ...{ switch: 0, preempt: 0, pause: 0, kill: 0, powerCut: 0, diskFull: 0, failedSync: 0, clockJump: 0 },
  lock: "sound",
};

export class Process {
  isAlive = true;
  isDone = false;
  pausedUntil = 0;
  clockError = 0;
  /** A process that learns of a failed sync lives to retire the chain. The fault model says so. */
  isSheltered = false;
}

interface Turn {
  readonly process: Process;
  readonly dueAt: number;
  run(): void;
  /** A call to the store that can be made in the middle of another process's. */
  interject?(): void;
}

const { nextTick } = process;

/** Resolves once every promise that can settle without the scheduler has done so. */
const settle = () => new Promise((resolve) => queueMicrotask(() => nextTick(resolve)));

export class Killed extends Error {}

export class World {
  readonly random: Random;
  readonly root = newDisk();
  readonly locks = new Map<string, number>();
  /** How often each fault struck. */
  readonly struck: Record<string, number> = {};
  faults = NO_FAULTS;
  /** The log that the programs write. */
  log = "work";
  now = 0;
  current = new Process();
  processes: Process[] = [];
  private failures: unknown[] = [];
  private turns: Turn[] = [];
  private isInterjecting = false;

  constructor(seed: number) {
    this.random = new Random(seed);
  }

  strikes(fault: Exclude<keyof Faults, "lock">) {
    return !this.current.isSheltered && this.random.chance(this.faults[fault]) && this.note(fault);
  }

  note(fault: string) {
    this.struck[fault] = (this.struck[fault] ?? 0) + 1;
    if (fault !== "switch") this.trace(fault);
    return true;
  }

  trace(...what: unknown[]) {
    if (IS_TRACED) writeSync(2, `process ${this.processes.indexOf(this.current)}: ${what.join(" ")}\n`);
  }

  spawn(main: (process: Process) => Promise<unknown>) {
    const process = new Process();
    this.processes.push(process);
    const run = () =>
      main(process).then(
        () => Object.assign(process, { isDone: true }),
        (error) => process.isAlive && this.failures.push(error),
      );
    this.turns.push({ process, dueAt: this.now, run });
  }

  later(delayMs: number, run: () => void, interject?: () => void) {
    const turn = { process: this.current, dueAt: this.now + delayMs, run, interject };
    this.turns.push(turn);
    return () => this.drop(turn);
  }

  /** Before each system call, a process can die, the power can go, or another process can run. */
  systemCall() {
    if (this.current.isAlive && this.strikes("powerCut")) this.cutPower();
    if (this.current.isAlive && this.strikes("kill")) this.current.isAlive = false;
    if (this.current.isAlive && !this.isInterjecting && this.strikes("preempt")) this.interject();
    if (!this.current.isAlive) throw new Killed();
  }

  cutPower() {
    for (const process of this.processes) process.isAlive = false;
    this.root.losePower(this.random);
  }

  /** Runs until no living process has anything left to do. */
  async run() {
    for (let count = 0; count < 50_000; count++) {
      this.turns = this.turns.filter(({ process }) => process.isAlive);
      if (this.failures.length > 0) throw this.failures[0];
      if (this.turns.length === 0 && this.processes.some(({ isAlive, isDone }) => isAlive && !isDone))
        throw new Error("A process hangs.");
      if (this.turns.length === 0) return;
      const dueAt = ({ dueAt, process }: Turn) => Math.max(dueAt, process.pausedUntil);
      this.now = Math.max(this.now + this.random.next(), Math.min(...this.turns.map(dueAt)));
      const turn = this.random.pick(this.turns.filter((candidate) => dueAt(candidate) <= this.now));
      this.current = turn.process;
      if (this.strikes("clockJump")) this.current.clockError = (this.random.next() - 0.5) * 1e9;
      if (this.strikes("pause")) {
        this.current.pausedUntil = this.now + this.random.pick([5, 50, 400, 5000]);
        continue;
      }
      this.drop(turn);
      turn.run();
      await settle();
    }
    throw new Error("The processes never finish.");
  }

  private interject() {
    const interrupted = this.current;
    const others = this.turns.filter(
      ({ process, interject }) => interject && process.isAlive && process !== interrupted,
    );
    const turn = this.random.pick(others);
    if (turn === undefined) return;
    this.drop(turn);
    [this.current, this.isInterjecting] = [turn.process, true];
    turn.interject();
    [this.current, this.isInterjecting] = [interrupted, false];
  }

  private drop(turn: Turn) {
    this.turns = this.turns.filter((other) => other !== turn);
  }
}

/** The world that the simulated machine acts on. */
export let world = new World(0);

export function newWorld(seed: number) {
  world = new World(seed);
  return world;
}
