import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { AIMessage, HumanMessage, RemoveMessage, ToolMessage } from "@langchain/core/messages";
import {
  Annotation,
  Command,
  interrupt,
  MemorySaver,
  MessagesAnnotation,
  START,
  StateGraph,
} from "@langchain/langgraph";
import { expect, test, vi } from "vitest";
import { CairnSaver } from "../../src/adapters/langgraph/index.js";
import { startProgram } from "../runtime/support.js";
import { collect, open } from "../support/ledgers.js";
import { filesUnder, scratchFolder } from "../support/scratch.js";

for (const name of ["LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING", "LANGCHAIN_TRACING_V2"])
  vi.stubEnv(name, undefined);

const thread = { configurable: { thread_id: "t" } };
const prose = (seed) =>
  Array.from({ length: 60 }, (_, index) =>
    Math.sin(seed * 61 + index)
      .toString(36)
      .slice(3, 9),
  ).join(" ");

const State = Annotation.Root({
  ...MessagesAnnotation.spec,
  log: Annotation(),
  files: Annotation(),
  odd: Annotation(),
});
const compile = (node, checkpointer) =>
  new StateGraph(State).addNode("node", node).addEdge(START, "node").compile({ checkpointer });

test("a graph that is killed carries on, and no finished node runs again", async () => {
  const [dir, effects] = [scratchFolder(), join(scratchFolder(), "effects")];
  const source = `import { appendFileSync } from "node:fs";
    import { Annotation, START, StateGraph } from "@langchain/langgraph";
    import { CairnSaver } from "cairnlog/langgraph";
    const isFirst = process.env.RUN === "first";
    const node = (name) => async () => {
      if (name === "slow" && isFirst) {
        for await (const { data } of ledger.subscribe({ types: ["thread.written"], after: null }))
          if (data.json.includes("quick ran")) process.kill(process.pid, "SIGKILL");
      }
      appendFileSync(${JSON.stringify(effects)}, name + " ");
      return { done: [name + " ran"] };
    };
    const graph = new StateGraph(Annotation.Root({ done: Annotation({ reducer: (a, b) => [...a, ...b], default: () => [] }) }))
      .addNode(Object.fromEntries(["plan", "quick", "slow", "join"].map((name) => [name, node(name)])))
      .addEdge(START, "plan").addEdge("plan", "quick").addEdge("plan", "slow").addEdge(["quick", "slow"], "join")
      .compile({ checkpointer: new CairnSaver(ledger) });
    const { done } = await graph.invoke(isFirst ? {} : null, { configurable: { thread_id: "t" }, durability: "sync" });
    console.log(done.join());`;
  expect(await startProgram(dir, source, { RUN: "first" }).done).toEqual({
    status: null,
    stdout: "",
    stderr: "",
  });
  expect((await startProgram(dir, source).done).stdout).toBe("plan ran,quick ran,slow ran,join ran\n");
  expect(readFileSync(effects, "utf8")).toBe("plan quick slow join ");
});

test.each(["sync", "async", "exit"])(
  "with durability %s, every state is that of LangGraph's own saver",
  async (durability) => {
    const node = ({ messages, log = "", files }) => {
      const turn = Number(messages.at(-1).id.slice(1));
      // With "async", LangGraph may hand a saver the last state only after this has changed it.
      if (turn === 3 && durability !== "async") messages[1].content = "changed in place";
      const answer = turn === 5 ? interrupt("go on?") : prose(turn);
      return {
        messages: [
          new AIMessage({
            id: `a${turn}`,
            content: answer,
            tool_calls: [{ id: "c", name: "read", args: { turn } }],
          }),
          new ToolMessage({ id: `t${turn}`, tool_call_id: "c", content: "😀\ud800" }),
          ...(turn === 4 ? [new RemoveMessage({ id: "h0" })] : []),
        ],
        log: log + prose(turn),
        files: { ...files, [turn % 3]: prose(turn + 50) },
        odd: [[Uint8Array.of(255, turn)], [{ set: new Set([turn]), when: new Date(turn), none: undefined }]][
          turn % 2
        ],
      };
    };
    const dir = scratchFolder();
    const [warm, reference] = [new CairnSaver(await open({ dir })), new MemorySaver()];
    const outputs = [];
    for (const graph of [compile(node, warm), compile(node, reference)]) {
      const run = async (input, config = thread) =>
        outputs.push(await graph.invoke(input, { ...config, durability }));
      const say = (turn) => ({ messages: [new HumanMessage({ id: `h${turn}`, content: prose(-turn) })] });
      for (let turn = 0; turn < 6; turn++) await run(say(turn));
      await run(new Command({ resume: "yes" }));
      const past = (await collect(graph.getStateHistory(thread))).findLast(
        ({ values }) => values.messages?.length === 6,
      );
      await run(say(7), await graph.updateState(past.config, { log: "forked" }));
    }
    const values = ({ __interrupt__, ...rest }) => rest;
    expect(outputs.slice(0, 8).map(values)).toStrictEqual(outputs.slice(8).map(values));

    const history = async (saver) =>
      (await collect(saver.list(thread))).map(({ checkpoint, pendingWrites }) => [
        checkpoint.channel_values,
        pendingWrites.filter(([, channel]) => channel !== "__interrupt__").map(([, ...write]) => write),
      ]);
    expect(await history(new CairnSaver(await open({ dir })))).toStrictEqual(await history(reference));
  },
);

test("what one caller does to a state does not reach the next", async () => {
  const saver = new CairnSaver(await open({ dir: scratchFolder() }));
  await compile(() => ({}), saver).invoke(
    { messages: [new HumanMessage({ content: [{ type: "text", text: "kept" }] })] },
    thread,
  );
  for (const _ of ["loaded", "copied", "copied again"]) {
    const [message] = (await saver.get(thread)).channel_values.messages;
    expect(message).toBeInstanceOf(HumanMessage);
    expect(message.content).toEqual([{ type: "text", text: "kept" }]);
    message.content[0].text = "spoilt";
  }
});

test.each(["restarts", "a subgraph"])(
  "with %s, storage grows with what changed in lists, text and records",
  async (kind) => {
    const node = ({ messages, log = "", files }) => {
      const seed = messages.length;
      return {
        messages: [new AIMessage(prose(seed))],
        log: log + prose(-seed),
        files: { ...files, [`f${Math.sin(seed)}`]: prose(seed + 0.5) },
      };
    };
    const dir = scratchFolder();
    const sizes = [0];
    const withSubgraph = compile(compile(node), new CairnSaver(await open({ dir })));
    for (const _ of [1, 2, 3]) {
      const graph = kind === "a subgraph" ? withSubgraph : compile(node, new CairnSaver(await open({ dir })));
      for (let turn = 0; turn < 16; turn++) await graph.invoke({ messages: ["more"] }, thread);
      const stored = filesUnder(dir).filter((file) => !file.includes("/cache/"));
      sizes.push(stored.reduce((sum, file) => sum + statSync(file).size, 0));
    }
    // Whole values would make the last third five times the first.
    expect((sizes[3] - sizes[2]) / sizes[1]).toBeLessThan(1.15);
    const { channel_values } = await new CairnSaver(await open({ dir })).get(thread);
    expect([channel_values.messages.length, Object.keys(channel_values.files).length]).toEqual([96, 48]);
  },
);

test("a serializer of your own sees whole values, and its bytes come back", async () => {
  const { serde } = new MemorySaver();
  const flipped = (bytes) => bytes.map((byte) => byte ^ 0xff);
  const own = {
    dumpsTyped: async (value) => ["flipped", flipped((await serde.dumpsTyped(value))[1])],
    loadsTyped: (_, bytes) => serde.loadsTyped("json", flipped(bytes)),
  };
  const dir = scratchFolder();
  for (const length of [2, 4]) {
    const graph = compile(
      () => ({ messages: [new AIMessage("x".repeat(70_000))] }),
      new CairnSaver(await open({ dir }), own),
    );
    expect((await graph.invoke({ messages: ["hello"] }, thread)).messages).toHaveLength(length);
  }
});
