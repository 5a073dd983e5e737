import * as fs from "node:fs";
import { join } from "node:path";
import { atMost, listed, medians, row, runScript, scratchFolder } from "./measure.ts";
import { CLI, NODES, repositoryWithHistory, timing, versionOf } from "./processes.ts";

const ROUNDS = 21;

const COMMANDS = [
  ["status"],
  ["resume"],
  ["note", "The cache must be warm"],
  ["handoff", "--summary", "Half done", "--next", "The rest"],
];

export function cold(): void {
  const small = repositoryWithHistory(100, 0);
  const mixed = repositoryWithHistory(100_000, 900_000);
  const allWork = repositoryWithHistory(1_000_000, 0);
  for (const { node, command } of NODES.flatMap((node) => COMMANDS.map((command) => ({ node, command })))) {
    const version = versionOf(node);
    const args = [CLI, ...command];
    const times = medians(ROUNDS, {
      "`node -e 0`": timing(node, small, ["-e", "0"]),
      "100 events": timing(node, small, args),
      "1M mixed": timing(node, mixed, args),
      "1M work": timing(node, allWork, args),
    });
    const worst = Math.max(times["1M mixed"], times["1M work"]);
    const verdicts = [
      atMost(worst / times["`node -e 0`"], 3, "Node"),
      atMost(worst / times["100 events"], 1.25, "100 events"),
    ];
    row(`\`cairn ${command[0]}\`, cold, Node ${version}`, listed(times, " ms"), ...verdicts);
  }
  past({ "1M mixed": mixed, "1M work": allWork });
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
      `Import, open and append once, Node ${versionOf(node)}`,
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

/** At five points spread over the history, each of which is first looked at and then erased. */
function past(histories: Readonly<Record<string, string>>): void {
  const node = NODES.at(-1) as string;
  for (const [name, cwd] of Object.entries(histories)) {
    const notes = runScript("streams.ts", "notes", cwd).trim().split("\n");
    const { bare } = medians(ROUNDS, { bare: timing(node, cwd, ["-e", "0"]) });
    const run = (...args: readonly string[]): number => timing(node, cwd, [CLI, ...args])();
    const looks = notes.map((id) => run("status", "--at", id));
    const erasures = notes.map((id) => [run("erase", id, "--reason", "Asked to"), run("status")] as const);
    const [at, after] = [Math.max(...looks), Math.max(...erasures.map(([, next]) => next))];
    const work = `${name}, Node ${versionOf(node)}`;
    row(
      `\`status --at\`, ${work}`,
      listed({ "`node -e 0`": bare, slowest: at }, " ms"),
      atMost(at / bare, 30, "Node"),
    );
    row(
      `\`status\` after an erasure, ${work}`,
      listed(
        {
          slowest: after,
          "erasing the oldest": erasures[0]?.[0] ?? 0,
          "the newest": erasures.at(-1)?.[0] ?? 0,
        },
        " ms",
      ),
      atMost(after / bare, 30, "Node"),
    );
  }
}
