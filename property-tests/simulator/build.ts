// Bundles the real source over the simulated machine, perhaps with one of its defences taken out.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "rolldown";

const here = (name) => join(import.meta.dirname, name);

const STAND_INS = {
  "node:fs": here("fs.ts"),
  ...Object.fromEntries(
    ["node:crypto", "node:os", "node:timers/promises", "proper-lockfile"].map((name) => [
      name,
      here("host.ts"),
    ]),
  ),
};

/** Thresholds are lowered, so that a ledger of a few events takes the paths of a large one. */
const SCALED_DOWN = [
  ["src/log/chain.ts", "BLOCK_BYTES = 96 * 1024", "BLOCK_BYTES = 2048"],
  ["src/log/tip.ts", "SHORT_CHAIN_BYTES = 128 * 1024", "SHORT_CHAIN_BYTES = 1024"],
  ["src/replay/view.ts", "SNAPSHOT_EVERY_BYTES = 48 * 1024", "SNAPSHOT_EVERY_BYTES = 1024"],
  ["src/stores/file/lock.ts", "PATIENCE_MS = 250", "PATIENCE_MS = 60"],
];

export const SABOTAGE = {
  "read-back": ["src/replay/burst.ts", "await this.#readBack(head, size)", "{ ...head, end: size }"],
  sync: [
    "src/replay/burst.ts",
    "await this.#open.sync();\n    await this.#open.witness",
    "await this.#open.witness",
  ],
  witness: ["src/replay/burst.ts", "await this.#open.witness(this.#head);", ""],
  retirement: ["src/stores/file/chain-file.ts", "ownership.retire(root, chain);", ""],
  "folder sync": ["src/stores/file/chain-file.ts", "if (size === 0)", "if (false)"],
  "erasure's rescan": ["src/log/chain.ts", "erased === known ?", "true ?"],
  "erasure's finishing": ["src/replay/burst.ts", "await this.#finishErasures()", "undefined"],
};

export async function buildSimulator(folder, sabotage) {
  const edits = new Set([...SCALED_DOWN, ...(sabotage === undefined ? [] : [SABOTAGE[sabotage]])]);
  const transform = (source, id) => {
    if (!id.includes("/src/") || id.includes("node_modules")) return null;
    let code = source;
    for (const edit of edits) {
      if (id.endsWith(edit[0]) && code.includes(edit[1]) && edits.delete(edit))
        code = code.replace(edit[1], edit[2]);
    }
    const timers = code.includes("node:timers/promises")
      ? /\bclearTimeout\(|(?<!await )\bsetTimeout\(/g
      : /$^/g;
    return `import { simulated } from "${here("host.ts")}";\n${code}`
      .replaceAll("Date.now()", "simulated.wallClock()")
      .replaceAll("performance.now()", "simulated.steadyClock()")
      .replaceAll("Math.random()", "simulated.random()")
      .replace(timers, "simulated.$&");
  };
  const resolveId = (id, importer) =>
    importer?.includes("/src/") && !importer.includes("node_modules") ? (STAND_INS[id] ?? null) : null;
  const file = join(folder, "simulator.mjs");
  await build({
    input: here("schedule.ts"),
    platform: "node",
    plugins: [{ name: "simulated-machine", transform, resolveId }],
    resolve: { extensionAlias: { ".js": [".ts", ".js"] } },
    output: { file, codeSplitting: false },
  });
  if (edits.size > 0)
    throw new Error(`The source no longer holds: ${[...edits].map(([, text]) => text).join(", ")}`);
  return pathToFileURL(file).href;
}
