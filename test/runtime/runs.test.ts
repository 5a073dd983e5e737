import { setTimeout } from "node:timers/promises";
import { trace } from "@opentelemetry/api";
import * as Deferred from "effect/Deferred";
import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import { expect, onTestFinished, test, vi } from "vitest";
import { makeLedger } from "../../src/sdk/effect.js";
import { memoryStore } from "../../src/sdk/testing.js";
import { collect, deposit, open } from "../support/ledgers.js";
import { scratchFolder } from "../support/scratch.js";
import { refusal } from "../team/support.js";
import { never } from "./support.js";

/** Opens the same ledger each time, as a process that restarts does. */
function restarts() {
  const store = memoryStore();
  return () => open({ store });
}

const fails = (message, fields) => () => Promise.reject(Object.assign(new Error(message), fields));

test("retries count attempts, wait longer each time, and end with the last error", async () => {
  const ledger = await restarts()();
  const times = [];
  const flaky = ({ attempt }) => (times.push(Date.now()) < 3 ? fails("busy")() : attempt);
  expect(await ledger.step("a", flaky, { retries: { limit: 2, delay: 0.05 } })).toBe(3);
  expect(times[1] - times[0]).toBeGreaterThanOrEqual(50);
  expect(times[2] - times[1]).toBeGreaterThanOrEqual(100);

  const broken = vi.fn(({ attempt }) => fails(`attempt ${attempt}`)());
  await expect(ledger.step("b", broken, { retries: 1 })).rejects.toThrow("attempt 2");
  await expect(ledger.step("c", broken, { retries: { limit: 5, when: () => false } })).rejects.toThrow(
    "attempt 1",
  );
  await expect(ledger.step("d", never, { retries: -1 })).rejects.toMatchObject(refusal("INVALID_INPUT"));
});

test("a restart goes on with the retries that are left", async () => {
  const reopen = restarts();
  const [first, action] = [await reopen(), vi.fn(fails("down"))];
  const cut = first.step("k", action, { retries: { limit: 2, delay: 60 } }).catch(({ code }) => code);
  await vi.waitUntil(() => action.mock.calls.length > 0, 20_000);
  await first.close();
  expect(await cut).toBe("LEDGER_CLOSED");
  await expect((await reopen()).step("k", action, { retries: { limit: 2, delay: 0 } })).rejects.toThrow(
    "down",
  );
  expect(action.mock.calls.map(([{ attempt }]) => attempt)).toEqual([1, 2, 3]);
});

test("a timeout aborts the signal, and is retried only if the step is idempotent", async () => {
  const ledger = await restarts()();
  const slow = vi.fn(({ attempt, signal }) => (attempt === 1 ? setTimeout(60_000, 0, { signal }) : "done"));
  const options = { timeout: 0.02, retries: 1 };
  await expect(ledger.step("pay", slow, options)).rejects.toMatchObject(refusal("TIMED_OUT"));
  expect(slow.mock.calls[0][0].signal.aborted).toBe(true);
  await expect(ledger.step("pay", never)).rejects.toMatchObject(refusal("STEP_UNKNOWN"));
  expect(await ledger.step("ask", slow, { ...options, idempotent: true })).toBe("done");
});

test("a run that handled a failure takes the same path again, until someone asks for a rerun", async () => {
  const reopen = restarts();
  const paid = [];
  const pay = (run, card) =>
    run.step("card", card).catch((error) => {
      expect(error).toMatchObject({ message: "declined", code: 402 });
      return run.step("invoice", () => paid.push("invoice"));
    });
  await pay(await reopen(), fails("declined", { code: 402 }));
  const ledger = await reopen();
  for (const _ of [1, 2]) await ledger.session.run("default", (run) => pay(run, never));
  await pay(ledger, never);
  expect(paid).toEqual(["invoice"]);

  await ledger.step.resolve({ key: "card", rerun: true });
  await ledger.step("more", () => 1);
  expect(await (await reopen()).step("card", () => "accepted")).toBe("accepted");
});

test("a failure that ended the run, or that the caller has seen, is tried again", async () => {
  const reopen = restarts();
  const first = await reopen();
  await expect(first.step("outer", () => first.step("inner", fails("no")))).rejects.toThrow("no");
  const second = await reopen();
  expect(await second.step("outer", () => second.step("inner", () => 1))).toBe(1);
  await expect(second.step("k", fails("no"))).rejects.toThrow("no");
  await second.step("wait", () => {});
  expect(await second.step("k", () => 2)).toBe(2);
});

test("close lets a running step and its inner steps finish, refuses new ones, and does not wait for ever", async () => {
  const reopen = restarts();
  const ledger = await reopen();
  const running = ledger.step("k", () => setTimeout(30).then(() => ledger.step("inner", () => "kept")));
  const closing = ledger.close();
  await expect(ledger.step("late", never)).rejects.toMatchObject(refusal("LEDGER_CLOSED"));
  await closing;
  const next = await reopen();
  expect([await running, await next.step("k", never)]).toEqual(["kept", "kept"]);

  const stuck = next.step("stuck", () => setTimeout(300)).catch(({ code }) => code);
  await next.close({ timeout: 0.05 });
  expect(await stuck).toBe("LEDGER_CLOSED");
});

test("runs of several sessions each mean their own, and one session has one run at a time", async () => {
  const ledger = await restarts()();
  const answer = (id) =>
    ledger.session.run(id, async (run) => {
      await run.turn.start({ prompt: id });
      await expect(ledger.session.run(id, never)).rejects.toMatchObject(refusal("CLAIM_HELD"));
      return (await run.turn.end({ output: await run.step("k", () => id) })).session;
    });
  expect(await Promise.all(["a", "b"].map(answer))).toEqual(["a", "b"]);
  expect((await ledger.step.show({ key: "k", session: "b" })).result).toBe("b");
  await expect(ledger.session.run("a", fails("bug"))).rejects.toThrow("bug");
  expect(await ledger.session.list({ interrupted: true })).toEqual({ sessions: [] });
});

test("a paused holder is listed, is replaced, and can write nothing afterwards", async () => {
  const reopen = restarts();
  const [paused, other] = [await reopen(), await reopen()];
  const codes = [];
  const outcome = paused.session.run("s", async (run) => {
    await run.turn.start({ prompt: "go" });
    const slow = run.step("pay", async () => {
      vi.setSystemTime(Date.now() + 31_000);
      expect((await other.session.list({ interrupted: true })).sessions).toMatchObject([{ id: "s" }]);
      await other.session.run("s", (taken) => taken.turn.retry()).finally(() => vi.useRealTimers());
    });
    for (const write of [() => slow, () => run.step("next", never), () => run.checkpoint.save({ state: 1 })])
      codes.push(await write().catch(({ code }) => code));
  });
  await expect(outcome).rejects.toMatchObject(refusal("LEASE_EXPIRED"));
  expect(codes).toEqual(Array(3).fill("LEASE_EXPIRED"));
  expect(await other.session.show({ id: "s" })).toMatchObject({
    unknownSteps: [{ key: "pay" }],
    checkpoint: null,
  });
});

test("a lease is renewed, and a sleep that a close cuts short ends at its first time", async () => {
  const reopen = restarts();
  const [first, second] = [await reopen(), await reopen()];
  const began = Date.now();
  const cut = first.session.run("s", (run) => run.sleep("nap", 3), { lease: 1.5 }).catch(({ code }) => code);
  await setTimeout(2000);
  expect((await second.session.list({ interrupted: true })).sessions).toEqual([]);
  await first.close();
  expect([await cut, (await second.session.list({ interrupted: true })).sessions.length]).toEqual([
    "LEDGER_CLOSED",
    1,
  ]);
  await second.session.run("s", (run) => run.sleep("nap", 600));
  expect(Date.now() - began).toBeGreaterThanOrEqual(3000);
});

test("a wait gives the first matching event, early or late, and keeps that answer", async () => {
  const ledger = await restarts()();
  const wait = (account, timeout) =>
    ledger.session.run(account, (run) =>
      run.waitFor("paid", { types: ["deposited"], where: { account }, timeout }),
    );
  await ledger.append([deposit("early", 1)]);
  const late = wait("late");
  expect(await wait("none", 0.05)).toBeNull();
  await ledger.append([deposit("late", 2), deposit("late", 3), deposit("none", 4)]);
  expect([await wait("early", 0), await late, await wait("none", 0.05)]).toMatchObject([
    { data: { amount: 1 } },
    { data: { amount: 2 } },
    null,
  ]);
});

test("steps and their commits make spans once a tracer is registered", async () => {
  const ledger = await restarts()();
  await ledger.step("untraced", () => 1);
  const ended = [];
  const startActiveSpan = (name, { attributes }, run) => {
    const span = { name, ...attributes };
    return run({
      setAttribute: (key, value) => Object.assign(span, { [key]: value }),
      setStatus: (status) => Object.assign(span, status),
      end: () => ended.push(span),
    });
  };
  trace.setGlobalTracerProvider({ getTracer: () => ({ startActiveSpan }) });
  onTestFinished(() => trace.disable());
  await expect(ledger.step("k", fails("private"))).rejects.toThrow("private");
  expect(ended).toEqual([
    { name: "cairn.commit" },
    { name: "cairn.commit" },
    { name: "cairn.step", "cairn.step.key": "k", "error.type": "_OTHER", code: 2 },
  ]);
});

test("a service records its user's answer to an approval, with that user as the actor", async () => {
  const ledger = await open({ store: memoryStore(), cwd: scratchFolder(), session: "service" });
  const refund = (session, more) =>
    ledger.step("refund", () => "paid", { session, approval: "Refund?", ...more });
  const asked = (session, input) =>
    expect(refund(session, { input, approvalTimeout: 0.001 })).rejects.toMatchObject(refusal("TIMED_OUT"));
  const answer = (verb, session, user = "user-42") => ledger.step[verb]({ session, key: "refund", user });

  await expect(answer("approve", "a")).rejects.toMatchObject(refusal("NOT_FOUND"));
  for (const session of ["a", "b", "c", "d"]) await asked(session);
  await expect(answer("approve", "a", "tester")).rejects.toMatchObject(refusal("NOT_ALLOWED"));
  for (const session of ["a", "b", "c"]) await answer("approve", session);
  await answer("deny", "d", "user-7");
  expect(await refund("a")).toBe("paid");
  await expect(refund("d")).rejects.toMatchObject(refusal("NOT_ALLOWED", /deny/));
  const answers = await collect(ledger.read({ types: ["decision.resolved", "decision.recorded"] }));
  expect(answers.map(({ actor }) => actor)).toEqual(["user-42", "user-42", "user-42", "user-7"]);

  for (const amount of [10, 1000]) await asked("e", amount);
  await expect(answer("approve", "e")).rejects.toMatchObject(refusal("CONFLICT"));
});

test("the Effect face runs a session, keeps its failures, and leaves an interrupted run to be taken over", async () => {
  const program = Effect.gen(function* () {
    const ledger = yield* makeLedger({ store: memoryStore() });
    const interrupted = Effect.map(ledger.session.list({ interrupted: true }), ({ sessions }) =>
      sessions.map(({ id }) => id),
    );
    const failure = new RangeError("bug");
    expect(yield* Effect.flip(ledger.session.run("failed", () => Effect.fail("typed")))).toBe("typed");
    const dying = ledger.session.run("died", (run) => run.step("k", Effect.die(failure)));
    expect(yield* Effect.catchDefect(dying, Effect.succeed)).toBe(failure);

    const reached = yield* Deferred.make();
    const order = (run) =>
      Effect.gen(function* () {
        const time = yield* run.step(
          "time",
          Effect.sync(() => performance.now()),
        );
        yield* run.sleep("nap", 0.001);
        yield* Deferred.succeed(reached, time);
        return [time, (yield* run.waitFor("told", { types: ["note.added"] })).data.text];
      });
    const fiber = yield* Effect.forkChild(ledger.session.run("s", order));
    const time = yield* Deferred.await(reached);
    expect((yield* Effect.flip(ledger.session.run("s", order))).code).toBe("CLAIM_HELD");
    yield* Fiber.interrupt(fiber);
    expect(yield* interrupted).toEqual(["s"]);
    yield* ledger.note({ text: "paid" });
    expect(yield* ledger.session.run("s", order)).toEqual([time, "paid"]);
    expect(yield* interrupted).toEqual([]);
  });
  await Effect.runPromise(Effect.scoped(program));
});

test("an effect that runs out of time is interrupted, and an idempotent one is retried", async () => {
  const stopped = vi.fn();
  const program = Effect.gen(function* () {
    const ledger = yield* makeLedger({ store: memoryStore() });
    const stuck = Effect.onInterrupt(Effect.never, () => Effect.sync(stopped));
    const options = { timeout: 0.01, idempotent: true, retries: { limit: 1, delay: 0 } };
    return (yield* Effect.flip(ledger.step("k", stuck, options))).code;
  });
  expect(await Effect.runPromise(Effect.scoped(program))).toBe("TIMED_OUT");
  expect(stopped).toHaveBeenCalledTimes(2);
});
