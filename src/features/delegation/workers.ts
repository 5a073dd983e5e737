import * as Schema from "effect/Schema";
import {
  faultOfAddress,
  VariableName,
  type Worker,
  workerNamed,
} from "../../../projections/delegation/policy.js";
import { messageOf } from "../../../projections/kernel/errors.js";
import { objectsOf, parseObject, textOf } from "../../../projections/kernel/json.js";
import { counted, firstFew, oneLine, shellWords } from "../../../projections/kernel/text.js";
import { sheet } from "../../../projections/shared/rendering.js";
import { attempt, CurrentCall, fail, type OpGen, setting } from "../../operation/context.js";
import { optionalText } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { download } from "../../platform/http.js";
import { delegationPolicy } from "./settings.js";

export interface Probed {
  /** Whether it serves a model, and the worker's own if that names one. */
  readonly ok: boolean;
  readonly url: string;
  readonly models: readonly string[];
  readonly problem: string | null;
}

function describeWorker(worker: Worker): string {
  const { name, endpoint, kinds, command, url, model, keyVariable, writeScope } = worker;
  return sheet(`${name} (${endpoint}): ${kinds.join(", ")}`, {
    Command: command ? shellWords(command) : null,
    Address: url ?? null,
    Model: model ?? null,
    "Key in": keyVariable ?? null,
    Writes: writeScope ?? null,
  });
}

export const workers = defineOperation({
  name: "delegate workers",
  description: "List the workers that cairn.json declares",
  example: "cairn delegate workers",
  input: {},
  *run(): OpGen<{ readonly workers: readonly Worker[] }> {
    return { workers: (yield* setting(delegationPolicy)).workers };
  },
  text: (found) => found.workers.map(describeWorker).join("\n") || "cairn.json declares no worker.",
});

async function modelsAt(url: string, keyVariable?: string, signal?: AbortSignal): Promise<string[]> {
  const key = keyVariable && process.env[keyVariable];
  if (keyVariable !== undefined && !key) throw new Error(`the variable ${keyVariable} is not set`);
  const address = new URL(url);
  address.pathname = `${address.pathname.replace(/\/(?:models\/?)?$/, "") || "/v1"}/models`;

  const headers = key ? { authorization: `Bearer ${key.trim()}` } : {};
  const answer = await download({ url: address, signal, headers }).catch((error) => {
    throw new Error(key ? messageOf(error).replaceAll(key.trim(), "…") : messageOf(error));
  });
  const models = objectsOf(parseObject(answer)?.data).flatMap(({ id }) => textOf(id) ?? []);
  if (models.length === 0) throw new Error("its answer lists no model");
  return models;
}

export const probe = defineOperation({
  name: "delegate probe",
  description: "Ask an OpenAI-compatible endpoint which models it serves",
  example: "cairn delegate probe docs",
  input: {
    worker: optionalText("a worker that has a url"),
    url: optionalText("an address that is not declared yet"),
    keyVariable: Schema.optional(
      VariableName.annotate({ description: "the variable that holds the key for --url" }),
    ),
  },
  cli: { positional: ["worker"] },
  *run({ worker: name, ...typed }): OpGen<Probed> {
    const declared = name === undefined ? undefined : workerNamed(yield* setting(delegationPolicy), name);
    const { url, keyVariable } = declared ?? typed;
    const fault = url && faultOfAddress({ url, ...(keyVariable && { keyVariable }) });
    if (url === undefined || fault || (declared && (typed.url ?? typed.keyVariable))) {
      const problem = fault ? `The url ${fault}.` : "There must be one address to probe.";
      return yield* fail("INVALID_INPUT", problem, "Name a worker that has a url, or give --url.");
    }
    const { signal } = yield* CurrentCall;
    return yield* attempt(async () => {
      try {
        const models = await modelsAt(url, keyVariable, signal);
        const ok = declared?.model === undefined || models.includes(declared.model);
        return { ok, url, models, problem: ok ? null : `it does not serve ${declared.model}` };
      } catch (error) {
        return { ok: false, url, models: [], problem: messageOf(error) };
      }
    });
  },
  text: ({ url, models, problem }) =>
    oneLine(
      problem === null
        ? `${url} serves ${counted(models.length, "model")}: ${firstFew(models, 20)}`
        : `${url} cannot be used: ${problem}.`,
    ),
  exitStatus: ({ ok }) => (ok ? 0 : 1),
});
