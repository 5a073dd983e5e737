// Sets a goal, steers and queues, kills the runtime, and resumes it. Run it with `npx tsx examples/runtime/main.ts`.
import { fork } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { openLedger } from "../../src/sdk/index.js";
import { scratchFolder } from "../scratch.js";
import { runTurn, type World } from "./agent.js";

const cwd = scratchFolder();
const ledger = await openLedger({ cwd, actor: "operator" });

/** Runs a process of the runtime to its end. `react` may step in at each thing that it does, and says whether to kill it. */
async function runWorker(react: (activity: string) => Promise<boolean>): Promise<void> {
  const worker = fork(join(import.meta.dirname, "worker.ts"), { cwd });
  worker.on("message", async (activity: string) => {
    console.log(`  ${activity}`);
    if (await react(activity)) worker.kill("SIGKILL");
    else worker.send("go on");
  });
  const [status, signal] = await once(worker, "exit");
  if (status) throw new Error(`The runtime exited with ${status}.`);
  if (signal) console.log(`\nThe process was killed by ${signal}. This is what a fresh one finds:\n`);
}

await ledger.session.start({ id: "demo" });
await ledger.goal.set({ text: "Fix the reconnect bug and validate the change" });

await runWorker(async (activity) => {
  if (activity === "running: read client.ts") {
    await ledger.session.steer({ text: "Keep the public API unchanged" });
    await ledger.queue.add({ text: "Then add a regression test" });
  }
  return activity.startsWith("thinking about: tool: edit");
});
console.log(`${(await ledger.resume()).brief}\n`);
await runWorker(async () => false);

console.log(`\nThe goal is ${(await ledger.goal.show()).goal?.status}. The tools ran:`);
console.log(readFileSync(join(cwd, "effects.txt"), "utf8"));

const unplugged = (): Promise<never> => Promise.reject(new Error("A replay calls no model and no tool."));
const nothing: World = { model: unplugged, tool: unplugged };
for (const preamble of ["", "Be brief. "]) {
  const { divergence, matched } = await ledger.replay("demo", async (recorded) => {
    for (const turn of recorded.turns)
      await runTurn(
        recorded,
        nothing,
        turn.source === "queue" ? { ...turn, prompt: preamble + turn.prompt } : turn,
      );
  });
  console.log(
    `Replay of ${preamble ? "changed" : "the same"} code: ${divergence?.message ?? `all ${matched} steps match.`}`,
  );
}
await ledger.close();
