// Every operation through the SDK, the CLI and MCP, at three lengths of history and in a large working tree.
// `BENCH_EACH=1` adds a row for each operation through each of them.
import { join } from "node:path";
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
  "100,000": [100_000, 500],
  "1M": [1_000_000, 500],
  "50,000 files": [100, 50_000],
};
const ALL = Object.keys(SETTINGS);
const [SMALL, MIDDLING, LARGE, WIDE] = ALL as [string, string, string, string];
/** A ratio of shorter times is mostly noise, so they are not named among the worst. */
const MIN_MS_LENGTH = 10;

const UNTIMED = {
  "graph watch": "it runs until it is stopped, and graph.ts times an edit under it",
  move: "it needs PostgreSQL, and takes a log in as a first sync does",
  "delegate probe": "it waits for a model's endpoint, and reads no log",
};
/** Each answers with, or sums up, all that there is of its kind. */
const SURVEYS = [
  ...["task list", "decision list", "log --sessions", "context readiness", "delegate calibration"],
  ...["list", "health", "consolidate", "export"].map((verb) => `memory ${verb}`),
];

const folders = new Map<string, string>();
const played = new Set<string>();

function play(
  face: Face,
  name: string,
  rounds: number,
  settings: string[],
  into: Results = new Map(),
): Results {
  const output = runScript(
    "wide/trial.ts",
    face,
    name,
    rounds,
    ...settings.map((setting) => folders.get(setting)),
  );
  for (const [index, times] of (JSON.parse(output) as Times[]).entries()) {
    for (const [label, each] of Object.entries(times)) {
      played.add(label);
      into.set(label, { ...into.get(label), [settings[index]]: Math.min(...each) });
    }
  }
  return into;
}

function inOrder(figures: Figures): string {
  return listed(
    Object.fromEntries(ALL.filter((name) => name in figures).map((name) => [name, figures[name]])),
    " ms",
  );
}

function rowForEach(face: Face, results: Results, labels: Iterable<string> = results.keys()): void {
  for (const label of labels)
    row(`${label.replace(/^[^,]+/, "`$&`")}, ${face}`, inOrder(results.get(label)), "no target");
}

function median(figures: readonly number[]): number {
  return figures.toSorted((one, other) => one - other)[figures.length >> 1];
}

function summarise(face: Face, results: Results): void {
  const daily = [...results].filter(([label]) => !SURVEYS.includes(label));
  const growth = ([, times]: [string, Figures]): number => times[LARGE] / times[SMALL];
  const medians = ALL.map((setting) => [setting, median(daily.map(([, times]) => times[setting]))]);
  const worst = daily
    .filter(([, times]) => times[LARGE] > MIN_MS_LENGTH)
    .sort((one, other) => growth(other) - growth(one))
    .slice(0, 3);
  row(
    `The median of ${daily.length} daily operations, ${face}`,
    inOrder(Object.fromEntries(medians)),
    `1M is ${atMost(median(daily.map(growth)), 1.25, SMALL)}`,
    `at worst ${worst.map((entry) => `\`${entry[0]}\` ${growth(entry).toFixed(2)}×`).join(", ")}`,
  );
}

function timeDays(): void {
  // The first day makes the first sync and the first scan, which no later one repeats.
  play("SDK", "day", 1, ALL);
  // An open ledger needs a round to warm up. A command does not, and has a second only where a ratio is taken.
  const days: [Face, Results][] = [
    ["SDK", play("SDK", "day", 2, ALL)],
    ["CLI", play("CLI", "day", 1, [MIDDLING, WIDE], play("CLI", "day", 2, [SMALL, LARGE]))],
    ["MCP", play("MCP", "day", 2, ALL)],
  ];
  for (const [face, results] of days) summarise(face, results);
  if (process.env.BENCH_EACH) for (const [face, results] of days) rowForEach(face, results);
  else rowForEach("CLI", new Map(days).get("CLI"), ["status", "handoff", "check", "recall", ...SURVEYS]);
}

/** Reading a million events is the same work through each face, so only the CLI does that. */
function timeWholeReads(name: string): void {
  for (const face of ["SDK", "MCP"] as const) {
    const results = play(face, name, 1, [SMALL, MIDDLING, WIDE]);
    if (process.env.BENCH_EACH) rowForEach(face, results);
  }
  rowForEach("CLI", play("CLI", name, 1, ALL));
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

timeDays();
rowForEach("CLI", play("CLI", "arrivals", 1, [SMALL, MIDDLING, LARGE]));
timeWholeReads("audit");
rowForEach("CLI", play("CLI", "loss", 1, [SMALL, MIDDLING, LARGE]));
timeWholeReads("erasure");

const forgotten = [...OPERATIONS.keys()].filter((name) => !played.has(name) && !(name in UNTIMED));
if (forgotten.length > 0)
  throw new Error(`No case times ${forgotten.join(", ")}. Add one to wide/day.ts, or a reason to UNTIMED.`);
