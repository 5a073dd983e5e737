import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import { expectAssignable, expectError, expectType } from "tsd";
import * as v from "valibot";
import { z } from "zod";
import { Cairn } from "../../dist/src/sdk/effect.js";
import {
  builtInEvents,
  type CairnError,
  defineEvent,
  defineProjection,
  type Ledger,
  openLedger,
  type Status,
  type Stepper,
} from "../../dist/src/sdk/index.js";

const Deployed = defineEvent({
  type: "deployed",
  schema: z.object({ service: z.string(), on: z.iso.date().transform((day) => new Date(day)) }),
});
const Scaled = defineEvent({
  type: "scaled",
  schema: v.object({ service: v.string(), replicas: v.number() }),
});
const Paged = defineEvent({ type: "paged", schema: Schema.Struct({ who: Schema.String }), facts: ["who"] });
const ledger = await openLedger({ events: [Deployed, Scaled, Paged] });

expectAssignable<Ledger>(ledger);

// Appending takes each schema's input, and answers with its output.
const { events } = await ledger.append([{ type: "deployed", data: { service: "api", on: "2027-01-02" } }]);
expectType<Date | undefined>(events[0]?.data.on);
await ledger.append([
  { type: "paged", data: { who: "ops" } },
  { type: "note.added", data: { text: "hi" }, key: "k" },
]);
expectError(ledger.append([{ type: "scaled", data: { service: "api", replicas: "2" } }]));
expectError(ledger.append([{ type: "scaled", data: { who: "ops" } }]));
expectError(ledger.append([{ type: "scaled", data: { service: "api", replicas: 2, extra: true } }]));
expectError(ledger.append([{ type: "unheard.of", data: {} }]));
expectError(ledger.append([{ type: "check.ran", data: {} }]));
expectError((await openLedger()).append([{ type: "paged", data: { who: "ops" } }]));

// Reading narrows by the filter, and by the event's type.
for await (const event of ledger.read({ types: ["paged"] })) expectType<string>(event.data.who);
for await (const event of ledger.subscribe()) {
  if (event.type === "scaled") expectType<number>(event.data.replicas);
  if (event.type === "check.ran") expectType<number>(event.data.exitCode);
}
expectError(ledger.read({ types: ["deploy"] }));

// A projection's state is inferred, and its fold must answer every event.
const count = defineProjection({
  name: "count",
  events: [Deployed],
  initial: 0,
  evolve: (total) => total + 1,
});
const services = defineProjection({
  name: "services",
  events: [Deployed, Scaled],
  initial: { replicas: 0 },
  key: (event) => event.data.service,
  evolve: (service, event) => (event.type === "scaled" ? { replicas: event.data.replicas } : service),
});
expectType<number>(await ledger.project(count));
expectType<Map<string, { replicas: number }>>(await ledger.project(services));
expectType<{ replicas: number } | undefined>(await ledger.project(services, { key: "api" }));
expectError(ledger.project(count, { key: "api" }));
expectError(
  defineProjection({
    name: "missed",
    events: [Deployed, Scaled],
    initial: 0,
    evolve: (total, event) => {
      switch (event.type) {
        case "deployed":
          return total + 1;
      }
    },
  }),
);
await ledger.transact(services, (state) => [
  { type: "scaled", data: { service: "api", replicas: state.get("api")?.replicas ?? 1 } },
]);
expectError(ledger.transact(count, (total) => [{ type: "paged", data: { who: total } }]));

// Cairn's own events are picked by their type.
defineProjection({
  name: "exit",
  events: [builtInEvents["check.ran"]],
  initial: 0,
  evolve: (_, event) => event.data.exitCode,
});
expectError(builtInEvents["check.run"]);

// The last upcaster must produce the current shape, and facts must be fields.
const schema = z.object({ names: z.array(z.string()) });
defineEvent({
  type: "named",
  version: 2,
  schema,
  upcasters: [(old: { name: string }) => ({ names: [old.name] })],
});
expectError(defineEvent({ type: "named", version: 2, schema, upcasters: [(old: { name: string }) => old] }));
expectError(defineEvent({ type: "named", schema, facts: ["name"] }));

// Operations take their types from their declarations, on both faces.
expectAssignable<Status>(await ledger.status());
expectType<string>((await ledger.note({ text: "hi" })).id);
expectError(ledger.phase.commit({ id: "a" }));
expectError(ledger.handoff({ summary: "s", next: "n", attention: "loud" }));
expectAssignable<Effect.Effect<Status, CairnError, Cairn>>(Effect.flatMap(Cairn, (cairn) => cairn.status()));

// A step's result must be storable, as far as its type can tell.
type Json = string | number | null | Json[] | { [name: string]: Json };
interface Reply {
  readonly id: string & { readonly brand: unique symbol };
  readonly parts: readonly [Date, Map<string, Set<bigint>>, Buffer];
  readonly next: Reply | null;
  readonly onDone?: () => void;
}
declare const given: <Value>() => Promise<Value>;
expectType<Reply>(await ledger.step("k", given<Reply>));
expectType<Json>(await ledger.step("k", () => given<Json>()));
expectType<unknown>(await ledger.step("k", () => given<unknown>()));
expectType<Record<string, unknown>>(await ledger.step("k", () => given<Record<string, unknown>>()));
expectType<{ attempt: number }>(await ledger.step("k", async ({ attempt }) => ({ attempt })));
expectType<void>(await ledger.step("k", () => {}));
await ledger.step("k", () => JSON.parse("1"));
await ledger.step("k", () => Promise.reject(new Error("no")));
export const wrapped = <Result>(action: () => Promise<Result>): Promise<Result> => ledger.step("k", action);
export const nested = <Result>(action: () => Promise<Result>): Promise<{ all: Result[] }> =>
  ledger.step("k", async () => ({ all: [await action()] }));
export const fake: Stepper["step"] = async (_, action) =>
  action({ attempt: 1, signal: new AbortController().signal });
expectError(ledger.step("k", () => fetch("")));
expectError(ledger.step("k", () => () => 1));
expectError(ledger.step("k", () => Symbol()));
expectError(ledger.step("k", async () => ({ links: [new URL("")] })));
expectError(ledger.step("k", () => ({ forgotten: given<number>() })));
expectError(ledger.step("k", () => given<Record<string, RegExp | null>>()));
expectError(ledger.session.run("s", (run) => run.step("k", () => new Map([[1, /a/]]))));
expectError(Effect.flatMap(Cairn, (cairn) => cairn.step("k", Effect.succeed(new URL("")))));

// A run keeps its program's types, on both faces.
expectType<Effect.Effect<number, "declined" | CairnError, Cairn>>(
  Effect.flatMap(Cairn, (cairn) =>
    cairn.session.run("s", (run) =>
      run.step("k", given.name ? Effect.succeed(1) : Effect.fail("declined" as const)),
    ),
  ),
);
expectType<string>((await ledger.step.approve({ key: "k", user: "user-42" })).question);
expectError(ledger.step.deny({ key: "k" }));
