// Every operation through the SDK, the CLI and MCP, at three lengths of history and in a large working tree.
// `BENCH_EACH=1` adds a row for each operation.
import { join } from "node:path";
import { atMost, listed, row, runScript, scratchFolder } from "./measure.ts";
import { FACES, OPERATIONS } from "./wide/faces.ts";
import type { Times } from "./wide/trial.ts";

type Face = keyof typeof FACES;
/** By case, then by setting: the best time of its rounds. */
type Results = Map<string, Record<string, number>>;

const SETTINGS = {
  "100 events": [100, 500],
  "100,000": [100_000, 500],
  "1M": [1_000_000, 500],
  "50,000 files": [100, 50_000],
};
const ROUNDS: Record<Face, number> = { SDK: 3, CLI: 2, MCP: 3 };
/** Below this, a ratio shows only noise. */
const SHORTEST_MS = 5;

const UNTIMED = {
  "graph watch": "it runs until it is stopped; see graph.ts",
  move: "it needs PostgreSQL, and copies a log as a first sync does",
  "delegate probe": "it waits for a model's endpoint, and reads no log",
};

/** Each answers with, or sums up, all that there is of its kind. */
const SURVEYS = [
  ...["decision list", "task list", "delegate calibration"],
  ...["list", "health", "consolidate", "export"].map((verb) => `memory ${verb}`),
];

for (const name of Object.keys(process.env))
  if (/^(?:CAIRN_|XDG_|CODEX_HOME|CLAUDE_CONFIG_DIR|NODE_EXTRA_CA_CERTS)/.test(name))
    delete process.env[name];
Object.assign(process.env, { HOME: scratchFolder(), CAIRN_ACTOR: "claude" });

const folders = Object.fromEntries(
  Object.entries(SETTINGS).map(([setting, sizes]) => {
    const cwd = join(scratchFolder(), "repository");
    runScript("wide/history.ts", cwd, ...sizes);
    return [setting, cwd];
  }),
);
const [SMALL, MIDDLING, LARGE, WIDE] = Object.keys(SETTINGS) as [string, string, string, string];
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
    ...settings.map((setting) => folders[setting]),
  );
  for (const [index, times] of (JSON.parse(output) as Times[]).entries()) {
    for (const [label, each] of Object.entries(times)) {
      played.add(label);
      into.set(label, { ...into.get(label), [settings[index]]: Math.min(...each) });
    }
  }
  return into;
}

function growth(times: Record<string, number>): number {
  return Math.max(times[LARGE], SHORTEST_MS) / Math.max(times[SMALL], SHORTEST_MS);
}

function rowForEach(face: Face, results: Results, labels: Iterable<string> = results.keys()): void {
  for (const label of labels) row(`\`${label}\`, ${face}`, listed(results.get(label), " ms"), "no target");
}

function summarise(face: Face, results: Results): void {
  const daily = [...results].filter(([label]) => !SURVEYS.includes(label));
  const ranked = (figure: (times: Record<string, number>) => number): [string, number][] =>
    daily
      .map(([label, times]): [string, number] => [label, figure(times)])
      .sort(([, one], [, other]) => one - other);
  const median = (figures: [string, number][]): number => figures[figures.length >> 1][1];
  const medians = Object.keys(SETTINGS).map((setting) => [
    setting,
    median(ranked((times) => times[setting])),
  ]);
  const ratios = ranked(growth);
  const worst = ratios.slice(-3).map(([label, ratio]) => `\`${label}\` ${ratio.toFixed(2)}×`);
  row(
    `${daily.length} daily operations, ${face}`,
    `The median: ${listed(Object.fromEntries(medians), " ms")}`,
    `1M is ${atMost(median(ratios), 1.25, "100 events at the median")}`,
    `at worst ${worst.reverse().join(", ")}`,
  );
}

// The first day builds every snapshot, and is the first sync.
play("SDK", "day", 1, [SMALL, MIDDLING, LARGE, WIDE]);
const days = Object.keys(FACES).map((face: Face): [Face, Results] => [
  face,
  play(face, "day", 1, [MIDDLING, WIDE], play(face, "day", ROUNDS[face], [SMALL, LARGE])),
]);
for (const [face, results] of days) summarise(face, results);
const commands = new Map(days).get("CLI");
rowForEach("CLI", commands, ["status", "resume", "handoff", "check", ...SURVEYS]);
if (process.env.BENCH_EACH) for (const [face, results] of days) rowForEach(face, results);

rowForEach("CLI", play("CLI", "arrivals", 1, [SMALL, MIDDLING, LARGE]));
for (const name of ["audit", "loss", "erasure"]) {
  // Reading a million events is the same work through each face, and once is long enough.
  for (const face of name === "loss" ? [] : (["SDK", "MCP"] as const)) {
    const results = play(face, name, 1, [SMALL, MIDDLING]);
    if (process.env.BENCH_EACH) rowForEach(face, results);
  }
  rowForEach("CLI", play("CLI", name, 1, [SMALL, MIDDLING, LARGE, WIDE]));
}

const forgotten = [...OPERATIONS.keys()].filter((name) => !played.has(name) && !(name in UNTIMED));
if (forgotten.length > 0)
  throw new Error(`No case times ${forgotten.join(", ")}. Add one to wide/day.ts, or a reason to UNTIMED.`);
