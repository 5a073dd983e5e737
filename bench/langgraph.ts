// Cairn's checkpoint saver beside LangGraph's SQLite one, both syncing every commit: `node bench/langgraph.ts [TURNS]`.
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";

import { MemorySaver, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import type { BaseCheckpointSaver } from "@langchain/langgraph-checkpoint";
import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite";
import { openLedger } from "../dist/lib/index.js";
import { CairnSaver } from "../dist/lib/langgraph.js";
import { atLeast, atMost, listed, medians, row, runScript, SEED, scratchFolder } from "./measure.ts";

interface Figures {
  readonly threadMs: number;
  readonly reopenMs: number;
  readonly megabytes: number;
}

const SAVERS: Record<string, (dir: string) => Promise<[BaseCheckpointSaver, close: () => unknown]>> = {
  Cairn: async (dir) => {
    const ledger = await openLedger({ dir });
    return [new CairnSaver(ledger), ledger.close];
  },
  SQLite: async (dir) => {
    const saver = SqliteSaver.fromConnString(join(dir, "threads.db"));
    // The same serializer, from the copy of LangChain that the graph uses.
    saver.serde = new MemorySaver().serde;
    // Its default in WAL mode syncs only at checkpoints of the log.
    saver.db.pragma("journal_mode=WAL");
    saver.db.pragma("synchronous=FULL");
    return [saver, () => saver.db.close()];
  },
};

/** Words that differ from run to run and from message to message. */
function prose(seed: number, words: number): string {
  return Array.from({ length: words }, (_, index) =>
    Math.sin(seed * 997 + index)
      .toString(36)
      .slice(3, 8),
  ).join(" ");
}

/** Each turn adds a question of about 200 characters and an answer of about 800. */
async function converse(name: string, turns: number, seed: number): Promise<Figures> {
  for (const variable of Object.keys(process.env))
    if (/^LANG(?:CHAIN|SMITH)_/.test(variable)) delete process.env[variable];
  const dir = scratchFolder();
  const open = SAVERS[name] as (typeof SAVERS)[string];
  const config = { configurable: { thread_id: "thread" }, durability: "sync" } as const;
  const builder = new StateGraph(MessagesAnnotation)
    .addNode("model", ({ messages }) => ({
      messages: [{ role: "assistant", content: prose(seed + messages.length, 133) }],
    }))
    .addEdge(START, "model");

  const [checkpointer, close] = await open(dir);
  const graph = builder.compile({ checkpointer });
  const began = performance.now();
  for (let turn = 0; turn < turns; turn++)
    await graph.invoke({ messages: [{ role: "user", content: prose(-seed - turn, 33) }] }, config);
  const ended = performance.now();
  await close();

  const reopened = performance.now();
  const [fresh, closeFresh] = await open(dir);
  const { values } = await builder.compile({ checkpointer: fresh }).getState(config);
  const reopenMs = performance.now() - reopened;
  await closeFresh();
  if (values.messages.length !== 2 * turns)
    throw new Error(`${name} kept ${values.messages.length} messages.`);
  const files = readdirSync(dir, { recursive: true, encoding: "utf8" }).map((file) =>
    statSync(join(dir, file)),
  );
  const bytes = files.reduce((sum, stats) => sum + (stats.isFile() ? stats.size : 0), 0);
  return { threadMs: ended - began, reopenMs, megabytes: bytes / 1e6 };
}

export function langgraph(turns = 200): void {
  const last: Record<string, Figures> = {};
  const measure = (name: string) => (): number => {
    last[name] = JSON.parse(runScript("langgraph.ts", name, turns));
    return last[name]?.threadMs as number;
  };
  const time = medians(3, { Cairn: measure("Cairn"), SQLite: measure("SQLite") });
  const of = (figure: keyof Figures): Record<"Cairn" | "SQLite", number> => ({
    Cairn: last.Cairn?.[figure] as number,
    SQLite: last.SQLite?.[figure] as number,
  });
  const [space, reopen] = [of("megabytes"), of("reopenMs")];
  row(
    `A LangGraph thread of ${turns} turns`,
    listed(time, " ms"),
    atLeast(time.SQLite / time.Cairn, 2, "SQLite's speed"),
  );
  row("Its space, with the cache", listed(space, " MB"), atMost(space.Cairn / space.SQLite, 0.2, "SQLite's"));
  row(
    "Its state, from a newly opened saver",
    listed(reopen, " ms"),
    `${(reopen.SQLite / reopen.Cairn).toFixed(2)}× SQLite's speed`,
  );
}

if (process.argv[1] === import.meta.filename) {
  const [, , first = "200", turns, seed = SEED] = process.argv;
  if (first in SAVERS) console.log(JSON.stringify(await converse(first, Number(turns), Number(seed))));
  else langgraph(Number(first));
}
