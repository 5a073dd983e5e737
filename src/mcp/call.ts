// One call of a tool: its progress, its questions to the user, and its result.

import {
  type CallToolResult,
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  type ServerContext,
} from "@modelcontextprotocol/server";
import * as Effect from "effect/Effect";
import { CairnError, toCairnError } from "../../projections/kernel/errors.js";
import type { JsonRecord } from "../../projections/kernel/json.js";
import { suggest } from "../../projections/kernel/nearest.js";
import { clip, printable } from "../../projections/kernel/text.js";
import type { Progress } from "../engine/audit/integrity.js";
import { sha256Hex } from "../engine/log/digest.js";
import type { CheckedAll } from "../features/check/check.js";
import type { Checked } from "../features/check/run.js";
import { type CallOptions, type LedgerContext, refuseLinks } from "../operation/context.js";
import { invoke } from "../operation/operation.js";
import type { Tool, ToolAction } from "./surface.js";

export interface Caller {
  readonly context: LedgerContext;
  readonly request: ServerContext["mcpReq"];
  readonly canElicit: boolean;
}

/** Clients give up on a call that is silent for a minute. */
const PROGRESS_EVERY_MS = 500;
const OUTPUT_ENDING_LENGTH = 3000;
/** Claude Code takes 25,000 tokens from a tool. */
const MAX_TEXT_LENGTH = 60_000;
/** Some agents give their model the JSON in place of the text, so a call gets it only with this key in its `_meta`. */
const STRUCTURED = "cairnlog/structured";

export async function callTool(
  tool: Tool,
  given: JsonRecord,
  { context, request, canElicit }: Caller,
): Promise<CallToolResult | InputRequiredResult> {
  const progress = reportProgress(request);
  let pending: InputRequiredResult | null = null;
  // A question ends the call. The client asks its user and calls again, and the operation then gets the answer.
  const ask = async (message: string, choices: readonly string[]): Promise<string | null> => {
    const key = sha256Hex(message).slice(0, 16);
    const response = inputResponse(request.inputResponses, key);
    if (response.kind === "elicit") {
      const answer = response.action === "accept" ? response.content?.answer : null;
      return typeof answer === "string" ? answer : null;
    }
    pending = questionFor(key, message, choices);
    throw new CairnError("NOT_ALLOWED", "The user has yet to answer.", "Call again with the answer.");
  };
  const options: CallOptions = {
    channel: "mcp",
    signal: request.signal,
    onProgress: progress.update,
    elicit: canElicit ? ask : undefined,
  };
  try {
    refuseLinks(context);
    const [{ operation }, input] = chosen(tool, given);
    const output = await Effect.runPromise(invoke(operation, context, input, options));
    const ending =
      operation.name === "check" ? await outputEnding(context, output as Checked | CheckedAll) : undefined;
    const text = [operation.text(output, input as never), ending, operation.notice?.(output)];
    return result(request, text.filter(Boolean).join("\n"), { ...(output as object), outputEnding: ending });
  } catch (thrown) {
    if (pending !== null) return pending;
    const { code, message, hint } = toCairnError(thrown);
    return {
      ...result(request, `[${code}] ${message}\n${hint}`, { ok: false, error: { code, message, hint } }),
      isError: true,
    };
  } finally {
    progress.stop();
  }
}

function result({ _meta }: Caller["request"], text: string, structured: object): CallToolResult {
  return {
    content: [{ type: "text", text: printable(clip(text, MAX_TEXT_LENGTH)) }],
    ...(_meta?.[STRUCTURED] === true && { structuredContent: JSON.parse(JSON.stringify(structured)) }),
  };
}

/** A field that the tool does not list is refused here, though the operation would take it. */
function chosen({ name, actions }: Tool, given: JsonRecord): [ToolAction, JsonRecord] {
  const { action: verb, ...rest } = given;
  const action = actions.length === 1 ? actions[0] : actions.find((candidate) => candidate.name === verb);
  if (action === undefined) {
    const known = actions.map((candidate) => candidate.name);
    throw new CairnError("INVALID_INPUT", `${name} needs one of its actions.`, suggest(String(verb), known));
  }
  // Some models send an empty value for every field in the schema.
  const isGiven = ([, value]: [string, unknown]): boolean =>
    value !== null && value !== "" && !(Array.isArray(value) && value.length === 0);
  const input = Object.entries(actions.length === 1 ? given : rest).filter(isGiven);
  const unknown = input.find(([field]) => !action.fields.includes(field));
  if (unknown === undefined) return [action, Object.fromEntries(input)];
  const problem = `${action.operation.name} takes no "${clip(unknown[0], 100)}" here.`;
  throw new CairnError(
    "INVALID_INPUT",
    problem,
    `Leave it out. Its fields are: ${action.fields.join(", ") || "none"}.`,
  );
}

/** A terminal shows a check's output as it comes. A client gets the end of it, redacted, if the check failed. */
async function outputEnding(
  { journal }: LedgerContext,
  result: Checked | CheckedAll,
): Promise<string | undefined> {
  const failed = ("ran" in result ? result.ran : [result]).find(({ outcome }) => outcome !== "passed");
  const bytes = failed === undefined ? null : await journal.getBlob(failed.output.blob);
  return bytes === null ? undefined : new TextDecoder().decode(bytes.subarray(-OUTPUT_ENDING_LENGTH));
}

/** Progress must rise with each notification, and most operations report none, so this counts seconds. */
function reportProgress({ _meta, notify }: Caller["request"]): {
  update(progress: Progress): void;
  stop(): void;
} {
  const progressToken = _meta?.progressToken;
  let [progress, message] = [0, "Working"];
  const send = (): void => {
    progress += PROGRESS_EVERY_MS / 1000;
    notify({ method: "notifications/progress", params: { progressToken, progress, message } }).catch(
      () => {},
    );
  };
  const timer = progressToken === undefined ? undefined : setInterval(send, PROGRESS_EVERY_MS);
  return {
    update: ({ label, done, total }) => {
      message = `${label}: ${done} of ${total}`;
    },
    stop: () => clearInterval(timer),
  };
}

function questionFor(key: string, message: string, choices: readonly string[]): InputRequiredResult {
  const answer = { type: "string" as const, ...(choices.length > 0 && { enum: [...choices] }) };
  const requestedSchema = { type: "object" as const, properties: { answer }, required: ["answer"] };
  return inputRequired({ inputRequests: { [key]: inputRequired.elicit({ message, requestedSchema }) } });
}
