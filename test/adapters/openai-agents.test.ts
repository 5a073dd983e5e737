import { Agent, MemorySession, Runner, RunState, setTracingDisabled, tool } from "@openai/agents-core";
import { assistantMessage, functionCall, ScriptedModel } from "@openai/agents-core/testing";
import { expect, test, vi } from "vitest";
import { z } from "zod";
import { CairnSession } from "../../src/adapters/openai-agents/index.js";
import { startProgram } from "../runtime/support.js";
import { open } from "../support/ledgers.js";
import { scratchFolder } from "../support/scratch.js";
import { refusal, team } from "../team/support.js";

setTracingDisabled(true);
const runner = new Runner({ tracingDisabled: true });
const user = (content) => ({ type: "message", role: "user", content });
const contents = async (session, limit) => (await session.getItems(limit)).map(({ content }) => content);

test("the runner carries a conversation on in a new process, just as with its own session", async () => {
  const converse = async (sessionOf) => {
    const execute = vi.fn(({ city }) => `Rain in ${city}`);
    const weather = tool({
      name: "weather",
      description: "",
      parameters: z.object({ city: z.string() }),
      needsApproval: true,
      execute,
    });
    const model = new ScriptedModel([
      [functionCall("weather", { city: "Oslo" }, { callId: "c1" })],
      [assistantMessage("It rains.", { id: "m1" })],
      [assistantMessage("Take a coat.", { id: "m2" })],
    ]);
    const agent = new Agent({ name: "helper", model, tools: [weather] });
    const paused = await runner.run(agent, "Weather in Oslo?", { session: await sessionOf() });
    const state = await RunState.fromString(agent, paused.state.toString());
    state.approve(state.getInterruptions()[0]);
    await runner.run(agent, state, { session: await sessionOf() });
    const streamed = await runner.run(agent, "What shall I wear?", {
      session: await sessionOf(),
      stream: true,
    });
    await streamed.completed;
    expect([streamed.finalOutput, execute.mock.calls.length]).toEqual(["Take a coat.", 1]);
    return { seen: model.lastCall.request.input, kept: await (await sessionOf()).getItems() };
  };
  const [dir, memory] = [scratchFolder(), new MemorySession()];
  const ours = await converse(async () => new CairnSession(await open({ dir }), { sessionId: "s" }));
  expect(ours).toEqual(await converse(() => memory));
  expect(ours.seen.map(({ type }) => type)).toEqual([
    "message",
    "function_call",
    "function_call_result",
    "message",
    "message",
  ]);
});

test("items are added, popped, replaced and cleared, each conversation apart", async () => {
  const [one, other] = await team(["a", "b"]);
  const [session, twin] = [one, other].map((ledger) => new CairnSession(ledger, { sessionId: "s" }));
  await new CairnSession(one).addItems([user("elsewhere")]);
  await session.addItems([user("1"), user("2")]);
  await session.addItems([user("3"), user("4")]);
  expect([await contents(twin, 3), await contents(twin, 0)]).toEqual([["2", "3", "4"], []]);
  const popped = await Promise.all([session.popItem(), twin.popItem(), twin.popItem()]);
  expect(popped.map(({ content }) => content).sort()).toEqual(["2", "3", "4"]);
  await session.addItems([user("5")]);
  expect(await contents(twin)).toEqual(["1", "5"]);
  await session.replaceHistoryWithCompaction([user("summary")]);
  expect(await contents(twin)).toEqual(["summary"]);
  await twin.clearSession();
  expect(await session.popItem()).toBeUndefined();
});

test("a transaction applies once, and only to the suffix that it expects", async () => {
  const [ledger] = await team(["a"]);
  const session = new CairnSession(ledger);
  const append = (content) =>
    session.applyHistoryTransaction({
      operationId: "1",
      transaction: { type: "append_items", items: [user(content)] },
    });
  const replace = (operationId, was) =>
    session.applyHistoryTransaction({
      operationId,
      transaction: { type: "replace_suffix", expectedSuffix: [user(was)], replacement: [user("b")] },
    });
  await Promise.all([append("a"), append("a")]);
  await expect(append("other")).rejects.toMatchObject(refusal("KEY_REUSED"));
  await expect(replace("2", "x")).rejects.toMatchObject(refusal("CONFLICT"));
  for (const _ of ["first", "repeat"]) await replace("2", "a");
  expect(await contents(session)).toEqual(["b"]);
  await session.clearSession();
  await append("other");
  expect(await contents(session)).toEqual(["other"]);
});

test("importing the package loads no framework", async () => {
  const hook = `export function resolve(name, context, next) { if (/^@(langchain|openai)/.test(name)) throw new Error(name); return next(name); }`;
  const guard = `import { register } from "node:module"; register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(hook)}`)});`;
  const source = `await import("cairnlog/openai-agents"); await import("cairnlog/langgraph").catch((error) => console.log(error.message));`;
  const NODE_OPTIONS = `--import=data:text/javascript,${encodeURIComponent(guard)}`;
  expect(await startProgram(scratchFolder(), source, { NODE_OPTIONS }).done).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^@langchain/),
  });
});
