// Sixteen writers on one new ledger, while some are killed and others are stopped and continued.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";

const WRITERS = 16;

function startWriter(dir, name) {
  const child = spawn(process.execPath, [join(import.meta.dirname, "writer.mjs"), dir, name], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  const writer = { child, output: "", hasWritten: once(child.stdout, "data"), closed: once(child, "close") };
  child.stdin.on("error", () => {});
  child.stdout.on("data", (chunk) => {
    writer.output += chunk;
  });
  return writer;
}

/** Each round kills a writer, starts another, and holds two more stopped until all the rest have written again. */
export async function storm(dir, rounds, holdMs = 0) {
  const all = Array.from({ length: WRITERS }, (_, index) => startWriter(dir, `w${index}`));
  const living = [...all];
  try {
    for (let round = 0; round < rounds; round++) {
      await Promise.all(living.map(({ hasWritten }) => hasWritten));
      const [killed, ...others] = living.splice(0);
      const stopped = others.splice((round * 5) % (others.length - 1), 2);
      killed.child.kill("SIGKILL");
      for (const { child } of stopped) child.kill("SIGSTOP");
      await Promise.all([setTimeout(holdMs), ...others.map(({ child }) => once(child.stdout, "data"))]);
      for (const { child } of stopped) child.kill("SIGCONT");
      all.push(startWriter(dir, `w${all.length}`));
      living.push(...stopped, ...others, all.at(-1));
    }
  } finally {
    for (const { child } of all) child.kill("SIGCONT") && child.stdin.end();
  }
  const statuses = (await Promise.all(all.map(({ closed }) => closed))).map(
    ([status, signal]) => signal ?? status,
  );
  const lines = all.flatMap(({ output }) => output.split("\n").slice(0, -1)).map((line) => line.split(" "));
  return {
    statuses,
    acknowledged: lines.map(([text]) => text),
    waitsMs: lines.map(([, waited]) => Number(waited)),
  };
}
