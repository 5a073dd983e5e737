import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it, vi } from "vitest";
import { CairnSaver } from "../../src/adapters/langgraph/index.js";
import { openLedger } from "../../src/sdk/index.js";
import { memoryStore } from "../../src/sdk/testing.js";

// The suite expects its runner's functions to be globals.
const globals = { describe, it, expect, beforeAll, afterAll, beforeEach, afterEach };
for (const [name, value] of Object.entries(globals)) vi.stubGlobal(name, value);
const { deltaChannelHistoryTests, validate } = await import("@langchain/langgraph-checkpoint-validation");

const initializer = {
  checkpointerName: "cairnlog/langgraph",
  createCheckpointer: async () => new CairnSaver(await openLedger({ store: memoryStore() })),
};
validate(initializer);
deltaChannelHistoryTests(initializer);
