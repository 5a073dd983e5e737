// Context, delegation and imports through the built CLI, at a usual size and at ten times that.
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { atMost, listed, medians, row, scratchFolder } from "./measure.ts";

const CLI = join(import.meta.dirname, "../dist/bin/cairn.cjs");
const WORDS = "session cache retry token queue deploy schema index parser worker limit render".split(" ");
const ROUNDS = 3;

function write(root: string, path: string, text: string): void {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), text);
}

function sentence(): string {
  const word = (): string =>
    Math.random() < 0.1
      ? (WORDS[Math.floor(Math.random() * WORDS.length)] as string)
      : `w${Math.floor(Math.random() * 5000)}`;
  return Array.from({ length: 16 }, word).join(" ");
}

function timed(cwd: string, ...args: readonly string[]): number {
  const began = performance.now();
  execFileSync(process.execPath, args, {
    cwd,
    stdio: "ignore",
    env: { ...process.env, NODE_EXTRA_CA_CERTS: undefined },
  });
  return performance.now() - began;
}

/** Documents of about 5 KB, and a Companion timeline of a hundred times as many entries. */
function project(documents: number): string {
  const root = scratchFolder();
  write(root, "cairn.json", JSON.stringify({ context: { sources: ["docs"] } }));
  for (let page = 0; page < documents; page++)
    write(root, `docs/${page % 20}/${page}.md`, Array.from({ length: 50 }, sentence).join("\n\n"));
  const entry = (_: unknown, index: number): string =>
    JSON.stringify({
      eventId: `act_${index}`,
      timestamp: new Date(1.7e12 + index * 1000),
      kind: "post-tool",
      title: sentence(),
    });
  write(root, ".snipara/activity/timeline.jsonl", Array.from({ length: documents * 100 }, entry).join("\n"));
  timed(root, CLI, "context", "snapshot");
  return root;
}

const [small, large] = [project(100), project(1000)];
const commands = {
  "context drift": () => ["context", "drift"],
  "context resolve": () => ["context", "resolve", "retry the queue"],
  "recall, with documents": () => ["recall", "retry the queue"],
  "delegate audit": () => ["delegate", "audit", "Tidy"],
  "import snipara, 10,000 and 100,000 entries": () => ["import", "snipara", "--dir", scratchFolder()],
};
for (const [name, args] of Object.entries(commands)) {
  const times = medians(ROUNDS, {
    "node -e 0": () => timed(small, "-e", "0"),
    "the input": () => timed(small, CLI, ...args()),
    "ten times that": () => timed(large, CLI, ...args()),
  });
  row(
    name,
    listed(times, " ms"),
    atMost(times["ten times that"] / times["the input"], 10, "the time for ten times the input"),
  );
}
