import { generateText, simulateReadableStream, stepCountIs, streamText, tool } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { durable } from "../../src/adapters/ai/index.js";
import { memoryStore } from "../../src/sdk/testing.js";
import { never } from "../runtime/support.js";
import { open } from "../support/ledgers.js";
import { refusal } from "../team/support.js";

const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };

/** Calls the tool, then repeats what it gave. */
function newModel() {
  const reply = ({ prompt }) => {
    const { output } = prompt.at(-1).content[0];
    const call = { type: "tool-call", toolName: "pay", toolCallId: crypto.randomUUID(), input: "{}" };
    return { call, text: output?.value, finishReason: { unified: output ? "stop" : "tool-calls" } };
  };
  return new MockLanguageModelV3({
    doGenerate: async (options) => {
      const { call, text, finishReason } = reply(options);
      return { content: [text ? { type: "text", text } : call], finishReason, usage, warnings: [] };
    },
    doStream: async (options) => {
      const { call, text, finishReason } = reply(options);
      const said = ["start", "delta", "end"].map((type) => ({ type: `text-${type}`, id: "1", delta: text }));
      const chunks = [...(text ? said : [call]), { type: "finish", finishReason, usage }];
      return { stream: simulateReadableStream({ chunks }) };
    },
  });
}

async function streamed(options) {
  let text = "";
  for await (const part of streamText({ ...options, onError: () => {} }).fullStream) {
    if (part.type === "error") throw part.error;
    if (part.type === "text-delta") text += part.text;
  }
  return { text };
}

describe.each([
  ["generateText", generateText],
  ["streamText", streamed],
])("%s", (_, call) => {
  const silent = () => new MockLanguageModelV3({ doGenerate: never, doStream: never });
  async function loop(ledger, model, execute, prompt = "Pay") {
    const tools = { pay: tool({ inputSchema: z.object({}), execute }) };
    return (await call({ ...durable(ledger, { model, tools }), prompt, stopWhen: stepCountIs(3) })).text;
  }

  test("a restart gives the same answer, and calls neither the model nor the tool", async () => {
    const store = memoryStore();
    const ledger = await open({ store });
    const pay = async function* () {
      yield "paying";
      yield `paid after ${(await ledger.step.show({ key: "ai/1/model" })).status}`;
    };
    expect(await loop(ledger, newModel(), pay)).toBe("paid after completed");
    const [again, tried] = [await open({ store }), vi.fn()];
    expect(await loop(again, silent(), tried)).toBe("paid after completed");
    expect(tried).not.toHaveBeenCalled();
    await expect(loop(again, silent(), never, "Other")).rejects.toMatchObject(refusal("RUN_DIVERGED"));
  });

  test("a tool that may have taken effect stops the loop, and the model is not told", async () => {
    const store = memoryStore();
    const first = await open({ store });
    await expect(loop(first, newModel(), () => first.close({ timeout: 0 }))).rejects.toMatchObject(
      refusal("LEDGER_CLOSED"),
    );
    await expect(loop(await open({ store }), silent(), never)).rejects.toMatchObject(refusal("STEP_UNKNOWN"));
  });
});
