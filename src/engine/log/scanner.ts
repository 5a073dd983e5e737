import { MAX_COMMIT_BYTES } from "./limits.js";
import { type Block, CLOSE_BRACKET, LINE_FEED, Line, TAB } from "./line.js";
import { type Head, MAX_SEAL_BYTES, parseSeal, type Seal, sealOf } from "./seal.js";

export class Commit {
  readonly chain: string;
  readonly number: number;
  readonly seal: string;
  readonly prev: string;
  /** The offset just past the seal's line feed. */
  readonly end: number;
  readonly lines: readonly Line[];

  constructor(chain: string, { number, seal, prev }: Seal, end: number, lines: readonly Line[]) {
    this.chain = chain;
    this.number = number;
    this.seal = seal;
    this.prev = prev;
    this.end = end;
    this.lines = lines;
  }
}

export function headOf({ number, seal, end, lines }: Commit): Head {
  return { number, seal, end, lastId: (lines[lines.length - 1] as Line).id };
}

/** Bytes that readers ignore: a commit that lost a race, or lines that no correct seal covers. */
export interface VoidRange {
  readonly offset: number;
  readonly bytes: number;
  readonly reason: "lost-race" | "unsealed";
}

export interface Scan {
  readonly commits: readonly Commit[];
  readonly voids: readonly VoidRange[];
  /** Bytes before this offset are decided. The rest may be part of a commit that is still to be read. */
  readonly settled: number;
  /** A correct seal that neither follows the head nor lost a race to it. The scan stopped there. */
  readonly stray: Seal | null;
}

const OPEN_BRACKET = 91;

/** Scans a block that begins at the start of a line, somewhere after `from`. Linear in the block's size. */
export function scanBlock(chain: string, block: Block, from: Head): Scan {
  const { bytes, offset } = block;
  const commits: Commit[] = [];
  const voids: VoidRange[] = [];
  let head: Omit<Head, "lastId"> = from;
  let settled = 0;
  const met: Line[] = [];
  let firstPending = 0;
  let tab = -1;

  const discard = (end: number, reason: VoidRange["reason"]): void => {
    while (settled < end && bytes[settled] === LINE_FEED) settled++;
    if (settled < end) voids.push({ offset: offset + settled, bytes: end - settled, reason });
    settled = end;
  };

  for (
    let start = 0, end = bytes.indexOf(LINE_FEED);
    end !== -1;
    start = end + 1, end = bytes.indexOf(LINE_FEED, start)
  ) {
    if (bytes[start] === OPEN_BRACKET && bytes[end - 1] === CLOSE_BRACKET) {
      if (tab < start) tab = nextTab(bytes, start);
      if (tab < end) {
        met.push(new Line(block, start, tab, end));
        continue;
      }
    }
    const seal =
      firstPending === met.length || end - start > MAX_SEAL_BYTES
        ? null
        : parseSeal(bytes.toString("latin1", start, end));
    const lines = met.slice(Math.max(firstPending, met.length - (seal?.count ?? 0)));
    if (seal === null || !isCorrect(seal, lines)) {
      discard(end + 1, "unsealed");
    } else {
      discard((lines[0] as Line).start, "unsealed");
      if (seal.number <= head.number) {
        discard(end + 1, "lost-race");
      } else if (seal.number === head.number + 1 && seal.prev === head.seal) {
        const commit = new Commit(chain, seal, offset + end + 1, lines);
        commits.push(commit);
        head = commit;
      } else {
        return { commits, voids, settled: offset + settled, stray: seal };
      }
    }
    settled = end + 1;
    firstPending = met.length;
  }
  return { commits, voids, settled: offset + settled, stray: null };
}

function nextTab(bytes: Buffer, from: number): number {
  const index = bytes.indexOf(TAB, from);
  return index === -1 ? bytes.length : index;
}

function isCorrect({ seal, prev, number, count }: Seal, lines: readonly Line[]): boolean {
  if (lines.length !== count) return false;
  const span = (lines[count - 1] as Line).end - (lines[0] as Line).start;
  return span <= MAX_COMMIT_BYTES && sealOf(prev, number, lines) === seal;
}
