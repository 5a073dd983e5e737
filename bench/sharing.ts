// What a sync costs as the ledger grows, and PostgreSQL beside a plain INSERT.
import { execFile, execFileSync } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { startPostgres } from "../test/support/postgres.mjs";
import { atLeast, atMost, listed, medians, row, runScript, SEED, scratchFolder, trial } from "./measure.ts";

const CLI = join(import.meta.dirname, "../dist/bin/cairn.cjs");
const SECONDS = 2;
const { NODE_EXTRA_CA_CERTS: _, ...inherited } = process.env;
const env = { ...inherited, XDG_CONFIG_HOME: scratchFolder() };

function timedSync(dir: string, remote: string): number {
  const began = performance.now();
  execFileSync(process.execPath, [CLI, "sync", remote, "--dir", dir], { cwd: dir, env });
  return performance.now() - began;
}

function teamWith(events: number): Record<"first" | "clone" | "push" | "pull", () => number> {
  const [sender, receiver, remote] = [scratchFolder(), scratchFolder(), scratchFolder()] as [
    string,
    string,
    string,
  ];
  execFileSync("git", ["init", "-q", "--bare", remote]);
  trial("fill", "cairn", sender, events, 100);
  const push = (): number => {
    trial("fill", "cairn", sender, 10, 1);
    return timedSync(sender, remote);
  };
  const pull = (): number => timedSync(receiver, remote);
  return { first: () => timedSync(sender, remote), clone: pull, push, pull };
}

export function sync(): void {
  const [small, large] = [teamWith(100), teamWith(1_000_000)];
  medians(1, { first: small.first, clone: small.clone });
  row(
    "First sync of 1M events",
    listed(medians(1, { push: large.first, pull: large.clone }), " ms"),
    "no target",
  );
  const times = medians(9, {
    "push at 100": small.push,
    "pull at 100": small.pull,
    "push at 1M": large.push,
    "pull at 1M": large.pull,
  });
  const worst = Math.max(
    times["push at 1M"] / times["push at 100"],
    times["pull at 1M"] / times["pull at 100"],
  );
  row("`cairn sync` of 10 events", listed(times, " ms"), atMost(worst, 1.25, "100 events"));
}

export async function postgres(): Promise<void> {
  const server = await startPostgres();
  const args = (contender: string, callers: number, ledger: string, batch = 1): (string | number)[] => [
    server.url,
    contender,
    ledger,
    callers,
    batch,
    SECONDS,
  ];
  const rate = (contender: string, callers: number, batch?: number) => (): number =>
    Number(runScript("postgres-trial.ts", ...args(contender, callers, crypto.randomUUID(), batch)));
  const together = async (ledgers: readonly string[]): Promise<number> => {
    const script = join(import.meta.dirname, "postgres-trial.ts");
    const options = { env: { ...env, BENCH_START: String(Date.now() + 2000 + 500 * ledgers.length) } };
    const runs = ledgers.map((ledger) =>
      promisify(execFile)(process.execPath, [script, ...args("cairn", 1, ledger), SEED].map(String), options),
    );
    return (await Promise.all(runs)).reduce((sum, { stdout }) => sum + Number(stdout), 0);
  };
  try {
    const rates = medians(5, {
      INSERT: rate("insert", 1),
      "one caller": rate("cairn", 1),
      "64 callers": rate("cairn", 64),
      "batches of 1,000": rate("cairn", 1, 1000),
    });
    const verdicts = [
      atLeast(rates["one caller"] / rates.INSERT, 0.7, "INSERT"),
      atLeast(rates["64 callers"] / rates.INSERT, 5, "INSERT"),
    ];
    row("PostgreSQL, one process", listed(rates, "/s"), ...verdicts);
    for (const processes of [4, 16]) {
      const names = Array.from({ length: processes }, () => crypto.randomUUID());
      const shared = await together(names.map(() => `${names[0]} shared`));
      row(
        `PostgreSQL, ${processes} processes of one caller`,
        listed({ "one ledger": shared, "a ledger each": await together(names) }, "/s"),
        "no target",
      );
    }
  } finally {
    await server.stop();
  }
}
