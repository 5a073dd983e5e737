// The "delegation" section of cairn.json: the workers, and what may be sent to them.
import * as Schema from "effect/Schema";
import { CairnError } from "../kernel/errors.js";
import { suggest } from "../kernel/nearest.js";
import { Text, Texts } from "../shared/schema.js";

export const Endpoint = Schema.Literals(["local", "self_hosted", "cloud"]);
export type Endpoint = typeof Endpoint.Type;

/** From the lowest to the highest. */
export const Risk = Schema.Literals(["low", "medium", "high"]);
export type Risk = typeof Risk.Type;

export const WorkKind = Schema.Literals([
  "code",
  "tests",
  "documentation",
  "review",
  "refactoring",
  "release",
]);
export type WorkKind = typeof WorkKind.Type;

export const VariableName = Schema.String.check(
  Schema.isPattern(/^[A-Z_][A-Z\d_]{0,63}$/, { expected: "the name of a variable, never a key" }),
);

const optional = Schema.optionalKey;

const WorkerSetting = Schema.Struct({
  endpoint: Endpoint,
  kinds: Schema.Array(WorkKind),
  command: optional(Schema.NonEmptyArray(Schema.String)),
  url: optional(Text),
  model: optional(Text),
  keyVariable: optional(VariableName),
  writeScope: optional(Texts),
});

export const DelegationSetting = Schema.Struct({
  workers: optional(Schema.Record(Schema.String, WorkerSetting)),
  routing: optional(
    Schema.Struct({
      endpoints: optional(Schema.Array(Endpoint)),
      kinds: optional(Schema.Array(WorkKind)),
      maxRisk: optional(Risk),
    }),
  ),
  trust: optional(
    Schema.Struct({
      runs: optional(Schema.Int.check(Schema.isGreaterThan(0))),
      days: optional(Schema.Int.check(Schema.isBetween({ minimum: 1, maximum: 365 }))),
    }),
  ),
  sensitivePaths: optional(Texts),
});
type Setting = typeof DelegationSetting.Type;

export const DELEGATION_EXAMPLE =
  '{"workers": {"docs": {"endpoint": "local", "kinds": ["documentation"], "command": ["./write.sh", "{task}"]}}}';

export type Worker = typeof WorkerSetting.Type & { readonly name: string };

export interface DelegationPolicy {
  readonly workers: readonly Worker[];
  /** `endpoints` are in order of preference. */
  readonly routing: Required<NonNullable<Setting["routing"]>>;
  readonly trust: Required<NonNullable<Setting["trust"]>>;
  readonly sensitivePaths: readonly string[];
}

function isLoopback({ hostname }: URL): boolean {
  return /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(hostname);
}

/** What is wrong with a worker's address, if anything. */
export function faultOfAddress({ url, endpoint, keyVariable }: Partial<Worker>): string | null {
  if (url === undefined) return null;
  const address = URL.canParse(url) ? new URL(url) : null;
  if (address === null || !/^https?:$/.test(address.protocol)) return "is no http or https address";
  if (address.username + address.password + address.search !== "")
    return "holds a user, a password or a query";
  if (isLoopback(address)) return null;
  if (endpoint === "local") return "is not on this machine, so its endpoint is not local";
  return keyVariable !== undefined && address.protocol === "http:" ? "would carry the key unencrypted" : null;
}

export function policyOf(setting: Setting): DelegationPolicy {
  const { workers: declared = {}, routing, trust, sensitivePaths = [] } = setting;
  const workers = Object.entries(declared).map(([name, worker]) => ({ name, ...worker }));
  for (const worker of workers) {
    const fault = faultOfAddress(worker);
    if (fault === null) continue;
    const problem = `cairn.json, in "delegation": the url of the worker ${worker.name} ${fault}.`;
    const hint = 'Correct it. A key belongs in the variable that "keyVariable" names.';
    throw new CairnError("INVALID_CONFIG", problem, hint);
  }
  return {
    workers,
    routing: { endpoints: ["local"], kinds: WorkKind.literals, maxRisk: "medium", ...routing },
    trust: { runs: 3, days: 30, ...trust },
    sensitivePaths,
  };
}

export function workerNamed({ workers }: DelegationPolicy, name: string): Worker {
  const worker = workers.find((known) => known.name === name);
  if (worker !== undefined) return worker;
  const names = workers.map((known) => known.name);
  const hint =
    names.length === 0 ? `Declare one: {"delegation": ${DELEGATION_EXAMPLE}}` : suggest(name, names);
  throw new CairnError("NOT_FOUND", `cairn.json names no worker "${name}".`, hint);
}
