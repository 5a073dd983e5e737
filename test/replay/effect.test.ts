import { Effect, Fiber, Stream } from "effect";
import { expect, test } from "vitest";
import { Cairn, makeLedger } from "../../src/sdk/effect.js";
import { memoryStore } from "../../src/sdk/testing.js";
import { Deposited, deposit, histories } from "../support/ledgers.js";
import { scratchFolder } from "../support/scratch.js";

test("the service runs operations, with failures in the error channel", async () => {
  const program = Effect.gen(function* () {
    const cairn = yield* Cairn;
    yield* cairn.workflow.start({ goal: "Ship", plan: ["Build"] });
    const refusal = yield* cairn.workflow
      .finish({ summary: "Done" })
      .pipe(Effect.catchTag("CairnError", ({ code }) => Effect.succeed(code)));
    const events = yield* Stream.runCollect(cairn.read());
    return [refusal, events.map(({ type }) => type)];
  });
  const layer = Cairn.layer({ store: memoryStore(), cwd: scratchFolder() });
  expect(await Effect.runPromise(Effect.provide(program, layer))).toEqual([
    "GATE_REFUSED",
    ["workflow.started", "_workflow.based", "_plan.stored"],
  ]);
});

test("a waiting subscription can be interrupted, and the scope closes the ledger", async () => {
  const program = Effect.gen(function* () {
    const ledger = yield* makeLedger({ store: memoryStore(), events: [Deposited] });
    const idle = yield* Effect.forkChild(Stream.runDrain(ledger.subscribe()));
    const first = yield* Effect.forkChild(
      Stream.runCollect(Stream.take(ledger.subscribe({ after: null }), 1)),
    );
    yield* ledger.append([deposit("a", 5)]);
    const seen = yield* Fiber.join(first);
    yield* Fiber.interrupt(idle);
    return { ledger, seen, state: yield* ledger.project(histories(), { key: "a" }) };
  });
  const { ledger, seen, state } = await Effect.runPromise(Effect.scoped(program));
  expect([seen[0].data.amount, state]).toEqual([5, [5]]);
  await expect(Effect.runPromise(ledger.head())).rejects.toMatchObject({ code: "LEDGER_CLOSED" });
});
