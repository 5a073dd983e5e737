// The rules of docs/format.md, on WebCrypto. A page holds no void bytes, so any unsealed line is damage.
import type { RecordedEvent } from "../../../../projections/kernel/event.js";
import type { EmbeddedChain } from "../../../features/report/html.js";
import { sha256, toBase64, toHex, utf8 } from "./crypto.js";

export interface PageCommit {
  readonly chain: string;
  readonly seal: string;
  /** What the seal covers, which is the same in a copy. */
  readonly body: string;
  /** As stored. */
  readonly events: readonly RecordedEvent[];
}

/** A verification failure, with the lines that caused it. */
export class PageDamage extends Error {
  readonly lines: readonly string[];

  constructor(message: string, lines: readonly string[] = []) {
    super(message);
    this.lines = lines;
  }
}

type Erasures = ReadonlyMap<string, string>;

const NO_SEAL = "0".repeat(64);
const EVENT = /^(\[([^\t]*),\t)(.*)\]$/s;
const COMMITS_AT_ONCE = 200;

/** Reads the erasures before they are verified. That is safe: they are facts, and their chain must verify too. */
export function erasuresIn(chains: readonly EmbeddedChain[], log: string): Erasures {
  const corrections = chains.filter(({ chain }) => new RegExp(`^${log}/mend[0-9a-f]{20}$`).test(chain));
  const events = corrections.flatMap(({ lines }) => lines).flatMap((line) => factsOf(line) ?? []);
  const erasures = events
    .filter(({ type }) => type === "event.erased")
    .map(({ data }) => data as { event: string; digest: string });
  return new Map(erasures.map(({ event, digest }) => [event, digest]));
}

function factsOf(line: string): RecordedEvent | null {
  try {
    return JSON.parse(EVENT.exec(line)?.[2] ?? "");
  } catch {
    return null;
  }
}

/** Includes the header. Throws `PageDamage` at the first commit that does not verify. */
export async function commitsOf(
  { chain, head, lines }: EmbeddedChain,
  erasures: Erasures,
): Promise<PageCommit[]> {
  const ends = lines.flatMap((line, index) =>
    line.startsWith("{") || index === lines.length - 1 ? index + 1 : [],
  );
  const runs = ends.map((end, number) => lines.slice(ends[number - 1] ?? 0, end));
  const commits: PageCommit[] = [];
  for (let first = 0; first < runs.length; first += COMMITS_AT_ONCE) {
    const some = runs.slice(first, first + COMMITS_AT_ONCE).map((run, index) => {
      // The previous commit is checked too, and its failure is reported first.
      const prev = runs[first + index - 1]?.at(-1)?.slice(9, 73) ?? NO_SEAL;
      return commitOf(chain, run, { prev, number: first + index }, erasures);
    });
    for (const commit of await Promise.all(some)) {
      if (commit === null)
        throw new PageDamage(
          `Commit ${commits.length} of ${chain} does not match its seal. It was edited, or a part of the chain was taken out.`,
          runs[commits.length],
        );
      commits.push(commit);
    }
  }
  const [log, name] = chain.split("/");
  const header = commits[0]?.events[0];
  if (
    header?.type !== "chain.started" ||
    JSON.stringify(header.data) !== JSON.stringify({ chain: name, format: 1, log })
  )
    throw new PageDamage(`The first commit of ${chain} is not its header.`);
  if (commits.at(-1)?.seal !== head)
    throw new PageDamage(`${chain} was cut off after commit ${commits.length - 1}.`);
  return commits;
}

async function commitOf(
  chain: string,
  run: readonly string[],
  { prev, number }: { readonly prev: string; readonly number: number },
  erasures: Erasures,
): Promise<PageCommit | null> {
  const lines = await Promise.all(run.slice(0, -1).map((line) => lineOf(line, erasures)));
  if (lines.length === 0 || !lines.every((line) => line !== null)) return null;
  const body = lines.map(({ sealed }) => sealed).join("");
  const seal = toHex(await sha256(utf8(`cairn seal 1\n${prev}\n${number}\n${lines.length}\n${body}`)));
  if (run.at(-1) !== JSON.stringify({ seal, prev, number, count: lines.length })) return null;
  return { chain, seal, body, events: lines.map(({ read }) => read()) };
}

/** Call `read` only after the seal is verified. */
async function lineOf(
  line: string,
  erasures: Erasures,
): Promise<{ sealed: string; read(): RecordedEvent } | null> {
  const [, opening, , words = ""] = EVENT.exec(line) ?? [];
  const facts = factsOf(line);
  if (facts === null || line.includes("\n")) return null;
  const erased = erasures.get(facts.id);
  if (erased !== undefined) {
    // No seal covers the bytes of erased words, so they must be exactly what an erasure leaves.
    if (words !== `${`["${erased}",0`.padEnd(words.length - 1)}]`) return null;
    return { sealed: `${opening}${erased}\n`, read: () => ({ ...facts, erased: true }) };
  }
  const digest = toBase64(await sha256(utf8(words)))
    .replaceAll("+", "-")
    .replaceAll("/", "_")
    .slice(0, -1);
  return {
    sealed: `${opening}${digest}\n`,
    read: () => ({ ...facts, data: { ...JSON.parse(words)[1], ...(facts.data as object) } }),
  };
}

/** The events of all the chains, without headers, in the one order that every clone agrees on. */
export function inOrder(commits: readonly PageCommit[]): RecordedEvent[] {
  const orderOf = ({ events, chain }: PageCommit): string => events[0]?.id + chain;
  return commits
    .toSorted((one, other) => (orderOf(one) < orderOf(other) ? -1 : 1))
    .filter((commit, index, sorted) => commit.body !== sorted[index + 1]?.body)
    .flatMap(({ events }) => events);
}
