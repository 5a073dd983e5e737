// The task board at two sizes: `node bench/runtime.ts [TASKS]`.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { openLedger } from "../dist/lib/index.js";
import { atMost, listed, medians, row, runScript, SEED, scratchFolder } from "./measure.ts";

const CLI = join(import.meta.dirname, "../dist/bin/cairn.cjs");
const SMALL = 100;
const AT_ONCE = 1000;
const CALLS = 15;

/** Ten priorities, a role on every fifth task, and in the larger board a dependency on every third. */
async function fill(dir: string, size: number, seed: number): Promise<void> {
  const ledger = await openLedger({ dir, cwd: dir });
  let earlier: string[] = [];
  for (let start = 0; start < size; start += AT_ONCE) {
    const adding = Array.from({ length: Math.min(AT_ONCE, size - start) }, (_, index) =>
      ledger.task.add({
        title: `Task ${start + index} of board ${seed}`,
        priority: Math.floor(Math.abs(Math.sin(seed + start + index)) * 1e6) % 10,
        role: index % 5 === 0 ? "reviewer" : undefined,
        dependsOn: index % 3 === 0 ? earlier.slice(index, index + 1) : [],
      }),
    );
    earlier = (await Promise.all(adding)).map(({ id }) => id);
  }
  await ledger.close();
}

async function elapsedMs(action: () => unknown): Promise<number> {
  const began = performance.now();
  await action();
  return performance.now() - began;
}

const TRIALS: Record<string, (dir: string, size: number, seed: number) => Promise<unknown>> = {
  fill,
  /** The median of each call in an open ledger. What it claims, it gives back. */
  board: async (dir) => {
    const ledger = await openLedger({ dir, cwd: dir });
    const [ready, claim]: [number[], number[]] = [[], []];
    const { tasks } = await ledger.task.ready({ limit: CALLS });
    for (const { id } of tasks) {
      ready.push(await elapsedMs(() => ledger.task.ready()));
      claim.push(await elapsedMs(() => ledger.task.claim({ id })));
    }
    for (const { id } of tasks) await ledger.task.release({ id });
    await ledger.close();
    const median = (times: number[]): unknown => times.sort((one, other) => one - other)[CALLS >> 1];
    return { ready: median(ready), claim: median(claim) };
  },
};

function run(trial: string, dir: string, size = 0): string {
  return runScript("runtime.ts", trial, dir, size);
}

function command(dir: string, ...args: string[]): number {
  const began = performance.now();
  const { NODE_EXTRA_CA_CERTS: _, ...env } = process.env;
  execFileSync(process.execPath, [CLI, "task", ...args, "--dir", dir], { cwd: dir, env, stdio: "pipe" });
  return performance.now() - began;
}

export function tasks(large = 100_000): void {
  const [few, many] = [scratchFolder(), scratchFolder()] as [string, string];
  run("fill", few, SMALL);
  run("fill", many, large);
  const compare = (work: string, rounds: number, measure: (dir: string) => number): void => {
    const time = medians(rounds, { few: () => measure(few), many: () => measure(many) });
    const figures = { [`${SMALL} tasks`]: time.few, [`${large.toLocaleString("en-US")} tasks`]: time.many };
    row(work, listed(figures, " ms"), atMost(time.many / time.few, 2, `${SMALL} tasks`));
  };
  for (const call of ["ready", "claim"])
    compare(`\`ledger.task.${call}\``, 3, (dir) => JSON.parse(run("board", dir))[call]);
  compare("`cairn task ready`, cold", 11, (dir) => command(dir, "ready"));
  compare("`cairn task next`, cold", 11, (dir) => command(dir, "next"));
}

if (process.argv[1] === import.meta.filename) {
  const [, , first, dir = "", size, seed = SEED] = process.argv;
  const trial = TRIALS[first ?? ""];
  if (trial) console.log(JSON.stringify(await trial(dir, Number(size), Number(seed))));
  else tasks(first === undefined ? undefined : Number(first));
}
