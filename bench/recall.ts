// Recall and the guard at scale. `node bench/recall.ts [DOCUMENTS]`
import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { type Ledger, openLedger } from "../dist/lib/index.js";
import { batchesOf, notes } from "./data.ts";
import { atMost, listed, medians, row, runScript, SEED, scratchFolder } from "./measure.ts";

const CLI = join(import.meta.dirname, "../dist/bin/cairn.cjs");
const ROUNDS = 11;
const QUERIES = [
  "why does the retry timeout fail after the schema migration",
  "src/server/routes.ts",
  "worker queue module417",
  "what changed",
];

/** Every note has many common words, which is the slow case, and a few from a long tail. */
async function fill(ledger: Ledger, documents: number): Promise<void> {
  const events = notes(documents, SEED).map(({ type, data }, index) => ({
    type,
    data: { text: `${data.text} module${(index * 7919) % 5000} parseItem${index % 30_000}` },
    session: `session-${Math.floor(index / 40)}`,
  }));
  for (const batch of batchesOf(events, 1000)) await ledger.append(batch);
}

/** Prints the slowest query's median time, in a ledger that stays open and is written to between queries. */
async function warm(cwd: string): Promise<void> {
  const ledger = await openLedger({ cwd });
  const slowest: number[] = [];
  for (const query of QUERIES) {
    const times: number[] = [];
    for (let round = 0; round < ROUNDS; round++) {
      await ledger.note({ text: `Round ${round} of the cache trial` });
      const began = performance.now();
      await ledger.recall({ query });
      times.push(performance.now() - began);
    }
    slowest.push(times.sort((one, other) => one - other)[Math.floor(ROUNDS / 2)] as number);
  }
  console.log(Math.max(...slowest));
  await ledger.close();
}

async function build(cwd: string, documents: number): Promise<void> {
  execFileSync("git", ["init", "-q"], { cwd });
  const [agent, person] = await Promise.all([
    openLedger({ cwd, actor: "agent" }),
    openLedger({ cwd, actor: "person" }),
  ]);
  await fill(agent, documents);
  for (let index = 0; index < 20; index++) {
    const policy = {
      policy: "block",
      paths: [`vendor${index}/`],
      commands: [`deploy${index} --force`],
    } as const;
    const { decision } = await agent.decision.record({
      title: `Rule ${index}`,
      reason: "A trial",
      ...policy,
    });
    await person.decision.approve({ id: decision.id });
  }
  for (const { data } of notes(Math.min(1000, documents / 10), SEED + 1)) await agent.memory.propose(data);
  await person.memory.approve({ all: true });
  await Promise.all([agent.close(), person.close()]);
}

function measure(documents: number): void {
  const cwd = scratchFolder();
  const { NODE_EXTRA_CA_CERTS: _, ...env } = process.env;
  const timing =
    (...args: string[]) =>
    (): number => {
      const began = performance.now();
      const { status, stderr } = spawnSync(process.execPath, args, { cwd, env });
      if (status !== 0) throw new Error(`${args.join(" ")} failed: ${stderr}`);
      return performance.now() - began;
    };
  runScript("recall.ts", "build", cwd, documents);
  const size = `${documents.toLocaleString("en-US")} documents`;
  row(`Building the index, ${size}`, listed({ once: timing(CLI, "recall", "cache")() }, " ms"), "no target");
  const times = medians(ROUNDS, {
    node: timing("-e", "0"),
    recall: timing(CLI, "recall", QUERIES[0] as string),
    guard: timing(CLI, "guard", "--command", "npm test && rm -rf build"),
    resume: timing(CLI, "resume"),
  });
  const warmMs = Number(runScript("recall.ts", "warm", cwd));
  const { node } = times;
  row(`A warm query, ${size}`, listed({ node, slowest: warmMs }, " ms"), atMost(warmMs / node, 1, "Node"));
  row(
    "`cairn recall`, cold",
    listed({ node, recall: times.recall }, " ms"),
    atMost(times.recall / node, 10, "Node"),
  );
  row(
    "`cairn resume`, cold, with memories",
    listed({ node, resume: times.resume }, " ms"),
    atMost(times.resume / node, 4, "Node"),
  );
  row("`cairn guard`, cold, 20 policies", listed({ node, guard: times.guard }, " ms"), "no target");
}

const [task = "100000", cwd = "", documents] = process.argv.slice(2);
if (task === "build") await build(cwd, Number(documents));
else if (task === "warm") await warm(cwd);
else measure(Number(task));
