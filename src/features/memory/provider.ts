// Asks the model that cairn.json names, through a command or an OpenAI-compatible endpoint.

import * as Schema from "effect/Schema";
import { CairnError, messageOf } from "../../../projections/kernel/errors.js";
import type { JsonRecord } from "../../../projections/kernel/json.js";
import { objectOf, parseJson, textOf } from "../../../projections/kernel/json.js";
import { describeIssues } from "../../../projections/kernel/schema.js";
import { clip, oneLine } from "../../../projections/kernel/text.js";
import { parseJsonText } from "../../../projections/shared/json-text.js";
import { effectValidator, Text } from "../../../projections/shared/schema.js";
import type { OpGen } from "../../operation/context.js";
import { attempt, CurrentCall, fail, op, redactor, setting, workspace } from "../../operation/context.js";
import { send } from "../../platform/http.js";
import { runProcess } from "../../platform/process.js";
import type { Provider } from "./settings.js";
import { memorySettings } from "./settings.js";

interface Request<Answer> {
  readonly instructions: string;
  /** Already redacted. */
  readonly input: JsonRecord;
  readonly answer: Schema.ConstraintCodec<Answer, unknown>;
}

const Completion = Schema.Struct({
  choices: Schema.NonEmptyArray(Schema.Struct({ message: Schema.Struct({ content: Text }) })),
});

const TIMEOUT_MS = 120_000;

function failed(problem: string, cause?: unknown): CairnError {
  const hint = 'Check "provider" under "memory" in cairn.json.';
  return new CairnError("PROVIDER_FAILED", `${problem} Nothing was recorded.`, hint, cause);
}

/** Extra fields are ignored, since models add their own. */
function decoded<Output>(schema: Schema.ConstraintCodec<Output, unknown>, text: string): Output {
  const result = effectValidator(schema)(parseJsonText(text, "PROVIDER_FAILED", "The provider's answer"));
  if (result.issues === undefined) return result.value;
  throw failed(`The provider's answer has the wrong form: ${describeIssues(result.issues)}.`);
}

/** Models often wrap their JSON in a code fence, and some print their reasoning first, with or without `<think>`. */
function jsonIn(answer: string): string {
  if (answer.trimStart().startsWith("{") && parseJson(answer) !== null) return answer;
  const reasoning = /<\/think(?:ing)?>/.exec(answer);
  const rest = reasoning === null ? answer : answer.slice(reasoning.index + reasoning[0].length);
  return /```(?:json)?\r?\n(.*)```/s.exec(rest)?.[1] ?? rest;
}

/** Most endpoints answer `{"error": {"message": …}}`, and some `{"error": …}` or plain text. */
function refusal(status: number, body: string): Error {
  const { error } = objectOf(parseJson(body));
  const reason = textOf(objectOf(error).message) ?? textOf(error) ?? textOf(body);
  return new Error(`it answered with status ${status}${reason === null ? "" : `: ${oneLine(reason)}`}`);
}

async function answerOf(
  provider: Provider,
  cwd: string,
  { instructions, input: data }: Request<unknown>,
  signal: AbortSignal,
): Promise<string> {
  if ("command" in provider) {
    const input = JSON.stringify({ instructions, ...data });
    const { stdout, failure } = await runProcess(provider.command, { cwd, input, signal });
    if (failure !== null) throw new Error(failure);
    return jsonIn(stdout.toString());
  }
  const key = process.env.CAIRN_API_KEY;
  const messages = [
    { role: "system", content: instructions },
    { role: "user", content: JSON.stringify(data) },
  ];
  // The query stays, since Azure names the version of its API there. It also has its own header for the key.
  const url = new URL(provider.url);
  url.pathname = `${url.pathname.replace(/\/(?:chat\/completions\/?)?$/, "")}/chat/completions`;
  const keyHeader = url.searchParams.has("api-version") ? { "api-key": key ?? "" } : {};
  const { response, text } = await send({
    ...{ url, method: "POST", signal, timeoutMs: TIMEOUT_MS, maxMebibytes: 1 },
    headers: key ? { authorization: `Bearer ${key}`, ...keyHeader } : {},
    body: { model: provider.model, messages },
  });
  if (!response.ok) throw refusal(response.status, key ? text.replaceAll(key, "…") : text);
  return jsonIn(decoded(Completion, text).choices[0].message.content);
}

export const configuredProvider = op(function* (): OpGen<Provider> {
  const { provider } = yield* setting(memorySettings);
  if (provider !== undefined) return provider;
  const hint =
    'Add {"memory": {"provider": {"command": ["…"]}}}, or "url" and "model" in place of "command".';
  return yield* fail("INVALID_CONFIG", "cairn.json names no provider.", hint);
});

export const askProvider = op(function* <Answer>(
  provider: Provider,
  request: Request<Answer>,
): OpGen<Answer> {
  const [{ root }, redacting, { signal: stop }] = [yield* workspace, yield* redactor, yield* CurrentCall];
  const answer = yield* attempt(async (interruption) => {
    const signal = AbortSignal.any([interruption, stop ?? interruption, AbortSignal.timeout(TIMEOUT_MS)]);
    try {
      return await answerOf(provider, root, request, signal);
    } catch (cause) {
      if (cause instanceof CairnError) throw cause;
      throw failed(`The provider failed: ${clip(redacting.text(messageOf(cause)).trim(), 400)}.`, cause);
    }
  });
  return decoded(request.answer, answer);
});
