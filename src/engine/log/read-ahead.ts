// Reads a long chain while another thread checks its seals. That thread runs the same scanner, and hands over the
// bytes that it verified. Wherever it stops, for damage or any other reason, a plain reader carries on.
import type { Worker } from "node:worker_threads";
import { ChainReader, type CommitReader } from "./chain.js";
import { type Block, Line } from "./line.js";
import { Commit, headOf } from "./scanner.js";
import { type Head, parseSeal, type Seal } from "./seal.js";
import type { ChainSource } from "./source.js";
import { startThread, type ThreadJob } from "./thread.js";

export interface VerifiedBlock {
  readonly buffer: ArrayBuffer;
  readonly offset: number;
  /** For each commit: its number of lines, each line's start, tab and end, and the end of its seal. */
  readonly places: Int32Array<ArrayBuffer>;
}

export class ReadAhead implements CommitReader {
  readonly #source: ChainSource;
  readonly #job: ThreadJob;
  readonly #thread: Worker;
  readonly #blocks: VerifiedBlock[] = [];
  #head: Head;
  #lent: ArrayBuffer | undefined;
  #hasEnded = false;
  #wake = (): void => {};
  #rest: ChainReader | undefined;

  static start(source: ChainSource, job: ThreadJob): ReadAhead | null {
    const thread = startThread(job);
    return thread && new ReadAhead(source, job, thread);
  }

  private constructor(source: ChainSource, job: ThreadJob, thread: Worker) {
    this.#source = source;
    this.#job = job;
    this.#head = job.from;
    this.#thread = thread;
    const end = (): void => {
      this.#hasEnded = true;
      this.#wake();
    };
    this.#thread.on("error", end).on("exit", end);
    this.#thread.on("message", (block: VerifiedBlock) => {
      this.#blocks.push(block);
      this.#wake();
    });
    this.#thread.unref();
  }

  get head(): Head {
    return this.#rest?.head ?? this.#head;
  }

  get isDone(): boolean {
    return this.#rest?.isDone ?? false;
  }

  async next(): Promise<readonly Commit[] | null> {
    if (this.#lent !== undefined) this.#thread.postMessage(this.#lent, [this.#lent]);
    const block = this.#rest ? undefined : await this.#nextBlock();
    this.#lent = block?.buffer;
    if (block === undefined) {
      this.#rest ??= new ChainReader(this.#source, this.#job.info, this.#head);
      return this.#rest.next();
    }
    const commits = this.#commitsOf(block);
    this.#head = headOf(commits.at(-1) as Commit);
    return commits;
  }

  close(): void {
    void this.#thread.terminate();
  }

  async #nextBlock(): Promise<VerifiedBlock | undefined> {
    this.#thread.ref();
    while (this.#blocks.length === 0 && !this.#hasEnded) {
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
    this.#thread.unref();
    return this.#blocks.shift();
  }

  #commitsOf({ buffer, offset, places }: VerifiedBlock): Commit[] {
    const bytes = Buffer.from(buffer);
    const block: Block = { bytes, offset, source: this.#source, erased: this.#job.erased };
    const commits: Commit[] = [];
    let index = 0;
    const take = (): number => places[index++] as number;
    while (index < places.length) {
      const lines: Line[] = [];
      for (let left = take(); left > 0; left--) lines.push(new Line(block, take(), take(), take()));
      const end = take();
      const seal = parseSeal(bytes.toString("latin1", (lines.at(-1) as Line).end + 1, end - 1)) as Seal;
      commits.push(new Commit(this.#job.info.chain, seal, offset + end, lines));
    }
    return commits;
  }
}
