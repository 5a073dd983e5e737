import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  McpServer,
  type ServerContext,
  type StandardSchemaWithJSON,
} from "@modelcontextprotocol/server";
import * as Effect from "effect/Effect";
import { type JsonRecord, objectOf, textOf } from "../../projections/kernel/json.js";
import type { OpenOptions } from "../engine/open.js";
import { resume } from "../features/overview/resume.js";
import { FEATURES } from "../features.js";
import { type LedgerContext, openContext, refuseLinks } from "../operation/context.js";
import { commandsOf, loadAll } from "../operation/feature.js";
import { invoke } from "../operation/operation.js";
import { type Caller, callTool } from "./call.js";
import { type Definition, definitionOf } from "./definition.js";
import { toolsOf } from "./surface.js";

interface ServiceOptions extends OpenOptions {
  readonly version: string;
  readonly tools: readonly string[];
}

export interface Service {
  /** One for each connection, or over HTTP for each request. They share the open ledger. */
  newServer(): McpServer;
  close(): Promise<void>;
}

const INSTRUCTIONS =
  "Cairn is this project's record of work. Call resume first, and after a compaction. " +
  "Run checks with check: only its receipts close a phase. Call handoff before leaving work unfinished.";
const BRIEF_URI = "cairn://brief";
/** A client gets the same actor name that its hooks record. */
const AGENTS = /claude|codex|copilot|cursor|gemini|opencode|kimi|continue/;

export async function openService({ version, tools: extras, ...place }: ServiceOptions): Promise<Service> {
  const operations = await loadAll(commandsOf(FEATURES).values());
  const tools = toolsOf(FEATURES, operations, extras).map((tool) => ({ tool, ...definitionOf(tool) }));
  const named = place.actor ?? (process.env.CAIRN_ACTOR || undefined);
  const contexts = new Map<string | undefined, LedgerContext>([[named, openContext(place, FEATURES)]]);

  function callerOf({ server }: McpServer, { mcpReq: request }: ServerContext): Caller {
    const envelope = objectOf(request.envelope);
    const client = objectOf(envelope[CLIENT_INFO_META_KEY] ?? server.getClientVersion());
    const { elicitation } = objectOf(
      envelope[CLIENT_CAPABILITIES_META_KEY] ?? server.getClientCapabilities(),
    );
    const actor = named ?? AGENTS.exec(textOf(client.name)?.toLowerCase() ?? "")?.[0];
    const context = contexts.get(actor) ?? openContext({ ...place, actor }, FEATURES);
    contexts.set(actor, context);
    const modes = objectOf(elicitation);
    const canElicit = elicitation !== undefined && ("form" in modes || !("url" in modes));
    return { context, request, canElicit };
  }

  function newServer(): McpServer {
    const server = new McpServer({ name: "cairn", version }, { instructions: INSTRUCTIONS });
    for (const { tool, description, schema, isReadOnly } of tools) {
      const annotations = isReadOnly ? { annotations: { readOnlyHint: true } } : {};
      server.registerTool(
        tool.name,
        { description, inputSchema: listedOnly(schema), ...annotations },
        (input, call) => callTool(tool, input, callerOf(server, call)),
      );
    }
    const about = {
      description: "What a fresh agent needs to go on with the work",
      mimeType: "text/markdown",
    };
    server.registerResource("brief", BRIEF_URI, about, async (_, call) => {
      const { context } = callerOf(server, call);
      refuseLinks(context);
      const { brief } = await Effect.runPromise(invoke(resume, context, {}));
      return { contents: [{ uri: BRIEF_URI, mimeType: about.mimeType, text: brief }] };
    });
    return server;
  }

  return {
    newServer,
    close: async () => {
      for (const { journal } of contexts.values()) await journal.close();
    },
  };
}

/** The operation checks the input, so that an error reads the same here as at the command line. */
function listedOnly(schema: Definition["schema"]): StandardSchemaWithJSON<JsonRecord, JsonRecord> {
  const json = (): Record<string, unknown> => ({ ...schema });
  const validate = (value: unknown): { value: JsonRecord } => ({ value: objectOf(value) });
  return {
    "~standard": { version: 1, vendor: "cairnlog", validate, jsonSchema: { input: json, output: json } },
  };
}
