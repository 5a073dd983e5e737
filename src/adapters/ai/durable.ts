import type { LanguageModel, ToolExecutionOptions, ToolSet } from "ai";
import { CairnError } from "../../../projections/kernel/errors.js";
import type { Stepper } from "../../sdk/steps.js";
import { type Model, recordedStream } from "./stream.js";

/** The options of `generateText` and `streamText` that are made durable. */
export interface LoopOptions {
  readonly model: Exclude<LanguageModel, string>;
  readonly tools?: ToolSet | undefined;
}

type Call = Parameters<Model["doGenerate"]>[0];

/**
 * Makes a step of each call to the model and to a tool: `generateText({ ...durable(run, { model, tools }), prompt })`.
 * Call it once for each loop, with a key that no other loop of the session has.
 */
export function durable<Options extends LoopOptions>(
  run: Pick<Stepper, "step">,
  options: Options,
  key = "ai",
): Options {
  const model = options.model as Model;
  if (typeof model?.doGenerate !== "function")
    throw new CairnError(
      "INVALID_INPUT",
      "durable was given no model.",
      "Pass the model itself, and not its name.",
    );
  let replies = 0;
  let refusal: CairnError | undefined;

  async function ask<Reply>({ prompt }: Call, action: () => PromiseLike<Reply>): Promise<Reply> {
    if (refusal !== undefined) throw refusal;
    // A system message may hold today's date, and the later prompts follow from the first.
    const input = replies === 0 ? JSON.stringify(prompt.filter(({ role }) => role !== "system")) : undefined;
    const reply = await run.step(`${key}/${replies + 1}/model`, action, { idempotent: true, input });
    replies++;
    return reply;
  }

  async function use(name: string, input: unknown, call: ToolExecutionOptions): Promise<unknown> {
    const action = (): Promise<unknown> => finalValue(options.tools?.[name]?.execute?.(input, call));
    try {
      return await run.step(`${key}/${replies}/${name}/${call.toolCallId}`, action);
    } catch (error) {
      // The SDK shows a tool's error to the model, which could ask again for what may have taken effect.
      if (error instanceof CairnError) refusal = error;
      throw error;
    }
  }

  const recorded: Model = {
    specificationVersion: model.specificationVersion,
    provider: model.provider,
    modelId: model.modelId,
    supportedUrls: model.supportedUrls,
    // The bodies are left out, since each request repeats the whole conversation.
    doGenerate: (call) =>
      ask(call, async () => {
        const {
          request: _request,
          response: { body: _body, ...response } = {},
          ...reply
        } = await model.doGenerate(call);
        return { ...reply, response };
      }),
    doStream: (call) =>
      recordedStream(
        () => model.doStream(call),
        (action) => ask(call, action),
      ),
  };
  const tools = Object.entries(options.tools ?? {}).map(([name, tool]) => [
    name,
    tool.execute === undefined ? tool : { ...tool, execute: use.bind(null, name) },
  ]);
  return { ...options, model: recorded, ...(options.tools && { tools: Object.fromEntries(tools) }) };
}

/** A tool may yield its progress, and then its result. */
async function finalValue(output: unknown): Promise<unknown> {
  if (!(Symbol.asyncIterator in Object(output))) return output;
  let last: unknown;
  for await (last of output as AsyncIterable<unknown>);
  return last;
}
