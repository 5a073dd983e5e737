// One replica of a refund service. It keeps nothing on disk, and takes any order that is not done and not running.
// In your own program, import Cairn from "cairnlog", "cairnlog/ai" and "cairnlog/postgres".
import { setTimeout } from "node:timers/promises";
import { generateText, stepCountIs, tool } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { z } from "zod";
import { durable } from "../../src/adapters/ai/index.js";
import { CairnError, openLedger, type SessionRun } from "../../src/sdk/index.js";
import { postgresStore } from "../../src/sdk/postgres.js";

const [url, bank = ""] = process.argv.slice(2);
const usage = {
  inputTokens: { total: 1, noCache: 1, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 1, text: 1, reasoning: 0 },
};

/** Like a real model, it gives its call of the tool another id each time that it is asked. */
const model = new MockLanguageModelV3({
  doGenerate: async ({ prompt }) => {
    await setTimeout(30);
    const call = {
      type: "tool-call",
      toolName: "refund",
      toolCallId: crypto.randomUUID(),
      input: "{}",
    } as const;
    const isDone = prompt.at(-1)?.role === "tool";
    const finishReason = { unified: isDone ? "stop" : "tool-calls", raw: undefined } as const;
    return {
      content: [isDone ? { type: "text", text: "Refunded" } : call],
      finishReason,
      usage,
      warnings: [],
    };
  },
});

async function handle(run: SessionRun): Promise<void> {
  const refund = tool({
    inputSchema: z.object({}),
    execute: async () => (await fetch(`${bank}/refund`, { method: "POST", body: run.id })).text(),
  });
  const loop = durable(run, { model, tools: { refund } });
  const outcome = await generateText({ ...loop, prompt: `Refund ${run.id}`, stopWhen: stepCountIs(3) }).then(
    () => "refunded",
    (error) =>
      error instanceof CairnError && error.code === "STEP_UNKNOWN" ? "unknown" : Promise.reject(error),
  );
  await fetch(`${bank}/${outcome}`, { method: "POST", body: run.id });
}

const ledger = await openLedger({ store: postgresStore({ url, ledger: "refunds" }) });
for (;;) {
  const orders = (await (await fetch(`${bank}/open`)).json()) as string[];
  const runs = orders.map((order) => ledger.session.run(order, handle, { lease: 3 }));
  // A run that fails, as when the other replica has its order, is tried again in a later round.
  await Promise.allSettled([...runs, setTimeout(100)]);
}
