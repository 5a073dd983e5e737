// Runs on a thread of its own, and verifies a chain's file.
import { openSync, readSync } from "node:fs";
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { ChainReader } from "./chain.js";
import type { Line } from "./line.js";
import type { VerifiedBlock } from "./read-ahead.js";
import type { Commit } from "./scanner.js";
import type { ChainSource } from "./source.js";
import { tally } from "./tally.js";
import type { ThreadJob } from "./thread.js";

const BLOCKS_AHEAD = 4;
/** A reader may be dropped without being closed. If it does come back, it carries on by itself. */
const MAX_IDLE_MS = 10_000;

const port = parentPort as MessagePort;
const free: ArrayBuffer[] = Array.from({ length: BLOCKS_AHEAD }, () => new ArrayBuffer(0));
let onFreed = (): void => {};

async function freeBuffer(bytes: number): Promise<ArrayBuffer> {
  if (free.length === 0) {
    const idle = setTimeout(() => process.exit(), MAX_IDLE_MS);
    await new Promise<void>((resolve) => {
      onFreed = resolve;
    });
    clearTimeout(idle);
  }
  const buffer = free.pop() as ArrayBuffer;
  return buffer.byteLength < bytes ? new ArrayBuffer(bytes) : buffer;
}

function placesOf(commits: readonly Commit[], offset: number): Int32Array<ArrayBuffer> {
  const places = new Int32Array(commits.reduce((sum, { lines }) => sum + 2 + 3 * lines.length, 0));
  let index = 0;
  for (const commit of commits) {
    places[index++] = commit.lines.length;
    for (const { start, tab, end } of commit.lines) {
      places[index++] = start;
      places[index++] = tab;
      places[index++] = end;
    }
    places[index++] = commit.end - offset;
  }
  return places;
}

async function run({ gives, path, info, from, erased }: ThreadJob): Promise<void> {
  const file = openSync(path, "r");
  const source: ChainSource = {
    read: async (_, offset, length, scratch = Buffer.allocUnsafe(length)) =>
      scratch.subarray(0, readSync(file, scratch, 0, length, offset)),
    erased: async () => erased,
  };
  if (gives === "tally") return port.postMessage(await tally(source, info, from));
  for await (const commits of new ChainReader(source, info, from)) {
    const { bytes, offset } = ((commits[0] as Commit).lines[0] as Line).block;
    const buffer = await freeBuffer(bytes.length);
    new Uint8Array(buffer).set(bytes);
    const block: VerifiedBlock = { buffer, offset, places: placesOf(commits, offset) };
    port.postMessage(block, [buffer, block.places.buffer]);
  }
}

port.on("message", (buffer: ArrayBuffer) => {
  free.push(buffer);
  onFreed();
});
void run(workerData).finally(() => process.exit());
