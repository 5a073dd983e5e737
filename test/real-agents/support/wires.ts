// The three wire formats that coding agents speak to a model.

export interface OfferedTool {
  readonly name: string;
  readonly namespace?: string;
  /** It takes text, and not JSON. */
  readonly isFreeform?: boolean;
}

export interface Turn {
  readonly id: string;
  /** How full the context is said to be. */
  readonly tokens: number;
  readonly text?: string;
  readonly call?: OfferedTool & { readonly input: unknown };
}

export interface Wire {
  readonly path: RegExp;
  tools(request): OfferedTool[];
  /** The results of earlier calls, by their ids. */
  results(request): [string, unknown][];
  events(turn: Turn, request): object[];
}

const partsOf = (messages, key) => messages.flatMap((message) => message[key] ?? []);

const anthropic: Wire = {
  path: /\/messages(?:\?|$)/,
  tools: ({ tools = [] }) => tools.map(({ name }) => ({ name })),
  results: ({ messages }) =>
    partsOf(messages, "content")
      .filter(({ type }) => type === "tool_result")
      .map((part) => [part.tool_use_id, part.content]),
  events: ({ id, tokens, text, call }, { model }) => {
    const [block, delta, reason] = call
      ? [
          { type: "tool_use", id, name: call.name, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(call.input) },
          "tool_use",
        ]
      : [{ type: "text", text: "" }, { type: "text_delta", text }, "end_turn"];
    const usage = { input_tokens: tokens, output_tokens: 1 };
    return [
      {
        type: "message_start",
        message: { id, type: "message", role: "assistant", model, content: [], usage },
      },
      { type: "content_block_start", index: 0, content_block: block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: reason }, usage },
      { type: "message_stop" },
    ];
  },
};

const openai: Wire = {
  path: /\/responses$/,
  tools: ({ tools = [] }) =>
    tools.flatMap((outer) =>
      (outer.tools ?? [outer])
        .filter(({ name }) => name !== undefined)
        .map(({ name, type }) => ({
          name,
          namespace: outer.tools && outer.name,
          isFreeform: type === "custom",
        })),
    ),
  results: ({ input }) => input.filter((item) => "output" in item).map((item) => [item.call_id, item.output]),
  events: ({ id, tokens, text, call }) => {
    const named = { call_id: id, name: call?.name, namespace: call?.namespace };
    const item = !call
      ? { type: "message", id, role: "assistant", content: [{ type: "output_text", text }] }
      : call.isFreeform
        ? { type: "custom_tool_call", ...named, input: call.input }
        : { type: "function_call", ...named, arguments: JSON.stringify(call.input) };
    const usage = { input_tokens: tokens, output_tokens: 1, total_tokens: tokens + 1 };
    return [
      { type: "response.created", response: { id } },
      { type: "response.output_item.done", item },
      { type: "response.completed", response: { id, usage } },
    ];
  },
};

const google: Wire = {
  path: /generateContent/i,
  tools: ({ tools = [] }) => partsOf(tools, "functionDeclarations").map(({ name }) => ({ name })),
  results: ({ contents }) =>
    partsOf(contents, "parts").flatMap(({ functionResponse: part }) =>
      part ? [[part.id, part.response]] : [],
    ),
  events: ({ id, tokens, text, call }) => {
    const parts = [call ? { functionCall: { id, name: call.name, args: call.input } } : { text }];
    const usageMetadata = { promptTokenCount: tokens, candidatesTokenCount: 1, totalTokenCount: tokens + 1 };
    return [{ candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }], usageMetadata }];
  },
};

export const WIRES: readonly Wire[] = [anthropic, openai, google];
