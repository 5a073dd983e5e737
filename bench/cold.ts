import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { atMost, listed, medians, row, runScript, scratchFolder } from "./measure.ts";

const CLI = join(import.meta.dirname, "../dist/bin/cairn.cjs");
/** The CLI can also be timed on an older Node than the peers need. */
const NODES = [process.execPath, process.env.BENCH_OTHER_NODE ?? []].flat();
const ROUNDS = 21;

const COMMANDS = [
  ["status"],
  ["resume"],
  ["note", "The cache must be warm"],
  ["handoff", "--summary", "Half done", "--next", "The rest"],
];

function timing(node: string, cwd: string, args: readonly string[]): () => number {
  // Extra certificates are loaded at every start, and would flatter the ratios.
  const { NODE_EXTRA_CA_CERTS: _, ...env } = process.env;
  return () => {
    const began = performance.now();
    execFileSync(node, args, { cwd, env });
    return performance.now() - began;
  };
}

function repositoryWithHistory(workEvents: number, activityEvents: number): string {
  const cwd = scratchFolder();
  runScript("history.ts", cwd, workEvents, activityEvents);
  return cwd;
}

export function cold(): void {
  const small = repositoryWithHistory(100, 0);
  const mixed = repositoryWithHistory(100_000, 900_000);
  const allWork = repositoryWithHistory(1_000_000, 0);
  for (const { node, command } of NODES.flatMap((node) => COMMANDS.map((command) => ({ node, command })))) {
    const version = execFileSync(node, ["--version"], { encoding: "utf8" }).trim();
    const args = [CLI, ...command];
    const times = medians(ROUNDS, {
      "`node -e 0`": timing(node, small, ["-e", "0"]),
      "100 events": timing(node, small, args),
      "1M mixed": timing(node, mixed, args),
      "1M work": timing(node, allWork, args),
    });
    const worst = Math.max(times["1M mixed"], times["1M work"]);
    const verdicts = [
      atMost(worst / times["`node -e 0`"], 4, "Node"),
      atMost(worst / times["100 events"], 1.25, "100 events"),
    ];
    row(`\`cairn ${command[0]}\`, cold, Node ${version}`, listed(times, " ms"), ...verdicts);
  }
  const withoutCache = (cwd: string) => (): number => {
    fs.rmSync(join(cwd, ".git/cairn/cache"), { recursive: true });
    return timing(process.execPath, cwd, [CLI, "status"])();
  };
  const rebuilds = medians(1, { "1M mixed": withoutCache(mixed), "1M work": withoutCache(allWork) });
  row("`cairn status` after the cache is lost", listed(rebuilds, " ms"), "no target");
}

/** A program that imports the package, opens a new ledger and appends once. */
export function start(): void {
  const program = (entry: string, more = ""): string => `
    import { defineEvent, openLedger } from "${entry}";
    const schema = { "~standard": { validate: (value) => ({ value }) } };
    const ledger = await openLedger({ dir: process.argv[2] + process.pid, events: [defineEvent({ type: "said", schema })] });
    await ledger.append([{ type: "said", data: { text: "${"x".repeat(200)}" } }]);
    ${more}
    await ledger.close();`;
  const cwd = scratchFolder();
  fs.mkdirSync(join(cwd, "node_modules"));
  fs.symlinkSync(join(import.meta.dirname, ".."), join(cwd, "node_modules/cairnlog"));
  const programs = {
    core: program("cairnlog/core"),
    full: program("cairnlog"),
    status: program("cairnlog", "await ledger.status();"),
  };
  for (const [name, code] of Object.entries(programs)) fs.writeFileSync(join(cwd, `${name}.mjs`), code);
  for (const node of NODES) {
    const running = (name: string): (() => number) =>
      timing(node, cwd, [`${name}.mjs`, join(cwd, "ledger-")]);
    const times = medians(ROUNDS, {
      bare: timing(node, cwd, ["-e", "0"]),
      core: running("core"),
      full: running("full"),
      status: running("status"),
    });
    row(
      `Import, open and append once, Node ${execFileSync(node, ["--version"], { encoding: "utf8" }).trim()}`,
      listed(
        {
          "`node -e 0`": times.bare,
          "`cairnlog/core`": times.core,
          "`cairnlog`": times.full,
          "with a first `status`": times.status,
        },
        " ms",
      ),
      atMost(times.core / times.bare, 2.5, "for the core"),
      atMost(times.full / times.bare, 6, "for `cairnlog`"),
    );
  }
}
