// One process of the runtime, with a scripted model and tools that leave a line in a file.
import { once } from "node:events";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { openLedger } from "../../src/sdk/index.js";
import { type Reply, runSession } from "./agent.js";

const effects = (): string => (existsSync("effects.txt") ? readFileSync("effects.txt", "utf8") : "");

function scriptedReply(transcript: readonly string[]): Reply {
  const has = (text: string): boolean => transcript.some((line) => line.includes(text));
  if (has("regression test"))
    return has("tool: write") ? { answer: "Added the test" } : { tool: "write", argument: "client.test.ts" };
  if (effects().includes("client.test.ts"))
    return has("tool: run")
      ? { answer: "The tests pass", isGoalMet: true }
      : { tool: "run", argument: "tests" };
  if (!has("tool: read")) return { tool: "read", argument: "client.ts" };
  if (!has("tool: edit"))
    return { tool: "edit", argument: has("API unchanged") ? "client.ts, inside only" : "client.ts" };
  return { answer: "Fixed the reconnect" };
}

/** Tells the demo what is going on, and waits until it has had its say. */
async function announce(activity: string): Promise<void> {
  process.send?.(activity);
  await once(process, "message");
}

const ledger = await openLedger({ actor: "agent" });
await runSession(ledger, "demo", {
  model: async (transcript) => {
    await announce(`thinking about: ${transcript.at(-1)}`);
    return scriptedReply(transcript);
  },
  tool: async (name, argument) => {
    appendFileSync("effects.txt", `${name} ${argument}\n`);
    await announce(`running: ${name} ${argument}`);
    return `${name} ${argument}`;
  },
});
await ledger.close();
process.disconnect?.();
