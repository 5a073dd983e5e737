// A model that follows a script, and keeps all that it is sent.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { type OfferedTool, type Turn, WIRES } from "./wires.js";

export interface Step {
  /** The name under which a test finds the step's request and result. */
  readonly as?: string;
  readonly text?: string;
  /** A pattern for the tool's name. */
  readonly tool?: string;
  readonly input?: unknown;
  /** A pattern for the request. Its group replaces "$text" or "$number" in the input. */
  readonly finds?: string;
  /** The prompt that this call gives to a sub-agent. */
  readonly delegates?: string;
  readonly isSubagent?: boolean;
  /** How full the context is said to be. */
  readonly tokens?: number;
  /** The agent is killed while it waits for this answer. */
  readonly kills?: boolean;
}

export interface Exchange {
  /** The text of each request that offered tools. */
  readonly requests: string[];
  /** By step: the request that it answered. */
  readonly before: Record<string, string>;
  /** By step: what the model was given as the result of its call. */
  readonly results: Record<string, string>;
  /** The steps that have not been taken. */
  readonly left: Step[];
}

const SUMMARY = "<state_snapshot>The work goes on.</state_snapshot>";

function textIn(value: unknown): string {
  if (typeof value === "string") return value;
  if (typeof value !== "object" || value === null) return "";
  const parts = Object.entries(value).flatMap(([key, part]) => (key === "type" ? [] : textIn(part) || []));
  return parts.join("\n");
}

export async function startModel(port: number, steps: readonly Step[], kill: () => void): Promise<Exchange> {
  const exchange: Exchange = { requests: [], before: {}, results: {}, left: [...steps] };
  const labels = new Map<string, string>();

  let delegation: { id: string; prompt: string } | undefined;

  // A sub-agent may run beside its parent. It is sent its own prompt, but not the call that started it.
  const nextStep = (sent: string): Step => {
    const isSubagent =
      delegation !== undefined && sent.includes(delegation.prompt) && !sent.includes(delegation.id);
    const index = exchange.left.findIndex((step) => (step.isSubagent ?? false) === isSubagent);
    return index === -1 ? { text: "Nothing more." } : exchange.left.splice(index, 1)[0];
  };

  const turnFor = (offered: OfferedTool[], sent: string): Turn | null => {
    const id = `call_${randomUUID().replaceAll("-", "")}`;
    // Titles and summaries are asked for without tools.
    if (offered.length === 0) return { id, tokens: 100, text: SUMMARY };
    exchange.requests.push(sent);
    const { as, text, tool, input, tokens = 100, kills, finds, delegates } = nextStep(sent);
    if (delegates !== undefined) delegation = { id, prompt: delegates };
    if (as !== undefined) {
      exchange.before[as] = sent;
      labels.set(id, as);
    }
    if (kills) return null;
    if (tool === undefined) return { id, tokens, text };
    const found = offered.find(({ name, namespace = "" }) =>
      new RegExp(`${tool}$`).test(`${namespace}/${name}`),
    );
    if (found === undefined) throw new Error(`${tool} is not among ${offered.map(({ name }) => name)}.`);
    const value = finds && [...sent.matchAll(new RegExp(finds, "g"))].at(-1)?.[1];
    const json = JSON.stringify(input).replace('"$text"', JSON.stringify(value)).replace('"$number"', value);
    return { id, tokens, call: { ...found, input: JSON.parse(json) } };
  };

  const server = createServer(async (request, response) => {
    const wire = WIRES.find(({ path }) => path.test(request.url));
    const bytes = Buffer.concat(await request.toArray());
    if (/count_?tokens/i.test(request.url)) return response.end('{"input_tokens": 100, "totalTokens": 100}');
    if (wire === undefined) return response.writeHead(404).end("{}");
    const body = JSON.parse(bytes.toString());
    for (const [id, result] of wire.results(body)) {
      const label = labels.get(String(id).slice(String(id).indexOf("call_")));
      if (label !== undefined) exchange.results[label] ??= textIn(result);
    }
    const turn = turnFor(wire.tools(body), textIn({ ...body, tools: null }));
    if (turn === null) return kill();
    const events = wire.events(turn, body);
    if (request.url.includes(":generateContent")) return response.end(JSON.stringify(events[0]));
    const lines = events.map(
      (event) => `${"type" in event ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`,
    );
    return response.writeHead(200, { "content-type": "text/event-stream" }).end(lines.join(""));
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return exchange;
}
