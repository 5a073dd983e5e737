import { type Host, SYSTEM_HOST } from "../host.js";
import { type Damage, DamageError, damageAt, PrunedMeanwhile } from "./damage.js";
import { isHeaderOf } from "./header.js";
import { MAX_COMMIT_BYTES } from "./limits.js";
import { asBuffer, LINE_FEED } from "./line.js";
import { type Commit, headOf, type Scan, scanBlock, type VoidRange } from "./scanner.js";
import { type Head, MAX_SEAL_BYTES, type Seal } from "./seal.js";
import type { ChainInfo, ChainSource } from "./source.js";

export const CONVERTED = "its line endings were changed to CRLF. Change them back to LF.";
const CARRIAGE_RETURN = 13;
const MAX_BLOCK_BYTES = 2 * (MAX_COMMIT_BYTES + MAX_SEAL_BYTES);

interface ReaderOptions {
  readonly onVoid?: (range: VoidRange) => void;
  readonly yieldsHeader?: boolean;
}

export type CommitReader = Pick<ChainReader, "head" | "isDone" | "next"> & { close?(): void };

export class ChainReader {
  /** The newest commit that has been read. */
  head: Head;
  /** After damage: the correct seal that did not follow the head, and where its lines begin. */
  stray: { readonly seal: Seal; readonly offset: number } | null = null;
  readonly #source: ChainSource;
  readonly #host: Host;
  readonly #info: ChainInfo;
  readonly #options: ReaderOptions;
  #offset: number;
  #blockBytes: number;
  /** Reused, or a long read would pile up garbage far faster than it is collected. */
  #scratch = Buffer.alloc(0);
  #hasReread = false;

  constructor(source: ChainSource, info: ChainInfo, from: Head, options: ReaderOptions = {}) {
    this.head = from;
    this.#source = source;
    this.#host = source.host ?? SYSTEM_HOST;
    this.#blockBytes = this.#host.blockBytes;
    this.#info = info;
    this.#options = options;
    this.#offset = from.end;
  }

  /** Whether `next` would give null, with nothing left to read or to report. */
  get isDone(): boolean {
    return this.#offset >= this.#info.size && (this.#info.witness?.number ?? -1) <= this.head.number;
  }

  /** The next commits, or null at the end. Throws a `DamageError` where the chain breaks. */
  async next(): Promise<readonly Commit[] | null> {
    for (;;) {
      const commits = this.#offset < this.#info.size ? await this.#scanNextBlock() : null;
      if (commits === null) return this.#checkEnd();
      if (commits.length > 0) return commits;
    }
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<readonly Commit[]> {
    for (let commits = await this.next(); commits !== null; commits = await this.next()) yield commits;
  }

  /** Reads on until the end or damage, and returns the damage. */
  async drain(visit: (commit: Commit) => void = () => {}): Promise<Damage | null> {
    try {
      for await (const commits of this) for (const commit of commits) visit(commit);
      return null;
    } catch (error) {
      if (error instanceof DamageError) return error.damage;
      throw error;
    }
  }

  async #scanNextBlock(): Promise<readonly Commit[]> {
    const { chain, size } = this.#info;
    const start = this.#offset;
    // Stores may read synchronously, and a long replay must not starve the host's event loop. The garbage
    // collector runs in such pauses too, so this comes before the scan, when little is alive.
    if (this.#scratch.length > 0) await this.#host.sleep();
    const length = Math.min(this.#blockBytes, size - start);
    if (this.#scratch.length < length) this.#scratch = Buffer.allocUnsafe(length);
    const bytes = await this.#source.read(chain, start, length, this.#scratch);
    // With no witness, a deleted chain would read as one that ends here.
    if (bytes.length < length && (await this.#source.isPruned?.(chain))) throw new PrunedMeanwhile();
    if (start === 0 && bytes[0] === CARRIAGE_RETURN && bytes[1] === LINE_FEED) await this.#fail(CONVERTED);
    const isLast = bytes.length < this.#blockBytes || start + bytes.length === size;
    const { commits, voids, settled, stray } = await this.#scan(asBuffer(bytes), start);
    for (const range of voids) this.#options.onVoid?.(range);
    const accepted = await this.#accept(commits);

    if (stray !== null) {
      // Return the good commits first. The next scan begins at the stray seal's lines.
      if (commits.length > 0) this.#offset = settled;
      else await this.#rereadOrFail(stray, settled);
    } else if (isLast) {
      this.#skip(settled, start + bytes.length - settled);
      this.#offset = size;
    } else {
      this.#advance(start, settled);
    }
    return accepted;
  }

  async #scan(bytes: Buffer, offset: number): Promise<Scan> {
    const { chain } = this.#info;
    const known = await this.#source.erased?.(chain, "last seen");
    const scan = scanBlock(chain, { bytes, offset, source: this.#source, erased: known }, this.head);
    if (scan.voids.every(({ reason }) => reason !== "unsealed")) return scan;
    // A seal also fails if an erasure has begun since the last listing. An erasure is recorded before any byte changes.
    const erased = await this.#source.erased?.(chain, "now");
    return erased === known
      ? scan
      : scanBlock(chain, { bytes, offset, source: this.#source, erased }, this.head);
  }

  #advance(start: number, settled: number): void {
    this.#offset = settled;
    if (settled - start >= this.#blockBytes / 2) return;
    // The unsettled rest is read again, so a block grows until most of it is whole commits.
    if (this.#blockBytes < MAX_BLOCK_BYTES)
      this.#blockBytes = Math.min(this.#blockBytes * 2, MAX_BLOCK_BYTES);
    else if (settled === start) this.#skip(start, MAX_BLOCK_BYTES / 2);
  }

  #skip(offset: number, bytes: number): void {
    if (bytes > 0) this.#options.onVoid?.({ offset, bytes, reason: "unsealed" });
    this.#offset = offset + bytes;
  }

  async #accept(commits: readonly Commit[]): Promise<readonly Commit[]> {
    const [first] = commits;
    if (first === undefined) return commits;
    if (first.number === 0 && !isHeaderOf(first))
      await this.#fail("its first commit is not this chain's header.");
    const { witness } = this.#info;
    const witnessed = witness && commits[witness.number - first.number];
    if (witnessed && witnessed.seal !== witness.seal) {
      const lastGood = commits[witness.number - first.number - 1];
      if (lastGood !== undefined) this.head = headOf(lastGood);
      await this.#fail(`commit ${witness.number} is not the one that was acknowledged.`);
    }
    this.head = headOf(commits[commits.length - 1] as Commit);
    return first.number === 0 && !this.#options.yieldsHeader ? commits.slice(1) : commits;
  }

  // A read that overlapped a write can see bytes that were not final, so damage has to be seen twice.
  async #rereadOrFail(seal: Seal, offset: number): Promise<void> {
    if (this.#hasReread) {
      this.stray = { seal, offset };
      const expected = this.head.number + 1;
      await this.#fail(
        seal.number === expected
          ? `commit ${expected} does not follow the commit before it.`
          : `commit ${expected} was changed or removed; the next intact one is ${seal.number}.`,
      );
    }
    this.#hasReread = true;
    this.#offset = this.head.end;
  }

  async #checkEnd(): Promise<null> {
    const { witness } = this.#info;
    if (witness === null || witness.number <= this.head.number) return null;
    return this.#fail(
      `commit ${this.head.number + 1} was changed or cut off; commits up to ${witness.number} were acknowledged.`,
    );
  }

  /** The place is the first line after the last good commit and the blank line that follows it. */
  async #fail(message: string): Promise<never> {
    const { chain, size } = this.#info;
    throw await damageAt(this.#source, chain, Math.min(this.head.end + 1, size), message);
  }
}
