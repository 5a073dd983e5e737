import { Worker } from "node:worker_threads";
import { THREAD_MAIN } from "../../../generated/thread-main.js";
import type { Head } from "./seal.js";
import type { ChainInfo, ErasedDigests } from "./source.js";

/** A thread reads a chain's file after `from`. It hands over the blocks that it verified, or only their tally. */
export interface ThreadJob {
  readonly gives: "blocks" | "tally";
  readonly path: string;
  readonly info: ChainInfo;
  readonly from: Head;
  readonly erased: ErasedDigests | undefined;
}

/** Null where threads are not allowed, as under Node's permission model. */
export function startThread(job: ThreadJob): Worker | null {
  const resourceLimits = { maxYoungGenerationSizeMb: 4 };
  try {
    return new Worker(THREAD_MAIN, { eval: true, execArgv: [], workerData: job, resourceLimits });
  } catch {
    return null;
  }
}
