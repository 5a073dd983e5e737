// Every operation through the SDK, the CLI, hooks and MCP, in files and PostgreSQL, at two lengths of history and in a
// large working tree. `BENCH_EACH=1` adds a row for each daily operation through each of them.
import { join } from "node:path";
import { startPostgres } from "../test/support/postgres.mjs";
import { atMost, listed, row, runScript, scratchFolder } from "./measure.ts";
import { type FACES, OPERATIONS } from "./wide/faces.ts";
import type { Times } from "./wide/trial.ts";

type Face = keyof typeof FACES;
/** By setting: the best time of a case's rounds. */
type Figures = Record<string, number>;
type Results = Map<string, Figures>;

/** The events and the files of each. */
const SETTINGS: Record<string, [number, number]> = {
  "100 events": [100, 500],
  "1M": [1_000_000, 500],
  "50,000 files": [100, 50_000],
};
const ALL = Object.keys(SETTINGS);
const [SMALL, LARGE] = ALL as [string, string];
const CALLERS = ["SDK", "CLI", "MCP"] as const;
/** A ratio of shorter times is mostly noise, so they are not named among the worst. */
const MIN_MS_LENGTH = 10;

const UNTIMED = {
  ci: "it needs a git host's API, and is a sync, a gate and a report",
  "delegate probe": "it waits for a model's endpoint, and reads no log",
  "message bridge": "it waits for an IRC server, and runs until it is stopped",
};
/** Each answers with, or sums up, all that there is of its kind. */
const SURVEYS = [
  ...["task list", "decision list", "log --sessions", "context readiness", "delegate calibration"],
  ...["list", "health", "consolidate", "export"].map((verb) => `memory ${verb}`),
];

const folders = new Map<string, string>();
const played = new Set<string>();

function play(face: Face, name: string, rounds: number, settings: readonly string[]): Results {
  const into: Results = new Map();
  const output = runScript(
    "wide/trial.ts",
    face,
    name,
    rounds,
    ...settings.map((setting) => folders.get(setting)),
  );
  for (const [index, times] of (JSON.parse(output) as Times[]).entries()) {
    for (const [label, each] of Object.entries(times)) {
      played.add(label.replace(/(?: --|,).*/, ""));
      into.set(label, { ...into.get(label), [settings[index]]: Math.min(...each) });
    }
  }
  return into;
}

function rowForEach(where: string, results: Results, labels: Iterable<string> = results.keys()): void {
  for (const label of labels)
    row(`${label.replace(/^[^,]+/, "`$&`")}, ${where}`, listed(results.get(label), " ms"), "no target");
}

function median(figures: readonly number[]): number {
  return figures.toSorted((one, other) => one - other)[figures.length >> 1];
}

function summarise(where: string, results: Results): void {
  const daily = [...results].filter(([label]) => !SURVEYS.includes(label));
  const growth = ([, times]: [string, Figures]): number => times[LARGE] / times[SMALL];
  const medians = ALL.map((setting) => [setting, median(daily.map(([, times]) => times[setting]))]);
  const worst = daily
    .filter(([, times]) => times[LARGE] > MIN_MS_LENGTH)
    .sort((one, other) => growth(other) - growth(one))
    .slice(0, 3);
  row(
    `The median of ${daily.length} daily operations, ${where}`,
    listed(Object.fromEntries(medians), " ms"),
    `1M is ${atMost(median(daily.map(growth)), 1.25, SMALL)}`,
    `at worst ${worst.map((entry) => `\`${entry[0]}\` ${growth(entry).toFixed(2)}×`).join(", ")}`,
  );
}

function timeDays(store: string): void {
  // The first day makes the first sync, scan and snapshots, which no later one repeats.
  play("SDK", "day", 1, ALL);
  for (const face of CALLERS) {
    // An open ledger needs a round to warm up, and a command does not.
    const results = play(face, "day", face === "CLI" ? 1 : 2, ALL);
    summarise(`${face}, ${store}`, results);
    const shown = face === "CLI" ? ["status", "handoff", "check", "recall", ...SURVEYS] : [];
    rowForEach(`${face}, ${store}`, results, process.env.BENCH_EACH ? undefined : shown);
  }
  rowForEach(`hook, ${store}`, play("hook", "turn", 5, ALL));
}

/** One row for each case, with its time at 1M events through each face. */
function timeWholeReads(name: string, store: string, settings: readonly string[]): void {
  const rows: Results = new Map();
  for (const face of CALLERS) {
    for (const [label, { [LARGE]: large, ...others }] of play(face, name, 1, settings))
      rows.set(label, { ...(face === "CLI" && others), ...rows.get(label), [`1M, ${face}`]: large });
  }
  rowForEach(store, rows);
}

// Nothing of the user's is read or written: no key, no transcript, no setting.
for (const name of Object.keys(process.env))
  if (/^(?:CAIRN_|XDG_|CODEX_HOME|CLAUDE_CONFIG_DIR|NODE_EXTRA_CA_CERTS)/.test(name))
    delete process.env[name];
Object.assign(process.env, { HOME: scratchFolder(), CAIRN_ACTOR: "claude" });
for (const [setting, sizes] of Object.entries(SETTINGS)) {
  folders.set(setting, join(scratchFolder(), "repository"));
  runScript("wide/history.ts", folders.get(setting), ...sizes);
}

timeDays("files");
rowForEach("CLI, files", play("CLI", "watching", 1, ALL));
rowForEach("CLI, files", play("CLI", "arrivals", 1, [SMALL, LARGE]));
for (const name of ["audit", "erasure"]) timeWholeReads(name, "files", ALL);
rowForEach("CLI, files", play("CLI", "loss", 1, [SMALL, LARGE]));

const server = await startPostgres();
try {
  process.env.CAIRN_URL = server.url;
  rowForEach("CLI", play("CLI", "moving", 1, ALL));
  timeDays("PostgreSQL");
  for (const name of ["audit", "erasure"]) timeWholeReads(name, "PostgreSQL", [SMALL, LARGE]);
} finally {
  delete process.env.CAIRN_URL;
  await server.stop();
}
// This comes last, since it takes most of the history away.
rowForEach("CLI, files", play("CLI", "pruning", 1, [SMALL, LARGE]));

const forgotten = [...OPERATIONS.keys()].filter((name) => !played.has(name) && !(name in UNTIMED));
if (forgotten.length > 0)
  throw new Error(`No case times ${forgotten.join(", ")}. Add one to wide/day.ts, or a reason to UNTIMED.`);
