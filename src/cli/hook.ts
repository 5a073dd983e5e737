// `cairn hook AGENT`. It runs at every tool call, so it has an entry of its own, with no parser and no operations.
// It exits 0 whatever happens, since agents take other statuses as a refusal.

import { existsSync, writeSync } from "node:fs";
import { CairnError, toCairnError } from "../../projections/kernel/errors.js";
import { type JsonRecord, parseObject } from "../../projections/kernel/json.js";
import { Redactor } from "../../projections/kernel/redaction/redact.js";
import { clip, oneLine } from "../../projections/kernel/text.js";
import { findRepository } from "../engine/locate.js";
import type { OpenOptions } from "../engine/open.js";
import { abridged } from "../features/agents/hooks/abridge.js";
import type { HookReply } from "../features/agents/hooks/dialect.js";
import { DIALECTS, dialectOf } from "../features/agents/hooks/dialects.js";
import { keepHookFailure } from "../features/agents/hooks/failures.js";
import { Hook } from "../features/agents/hooks/hook.js";
import { readStandardInput, whereabouts } from "../features/agents/hooks/input.js";
import { failedStart } from "../features/agents/hooks/notices.js";
import { FEATURES } from "../features.js";
import { type LedgerContext, openContext, refuseLinks } from "../operation/context.js";

interface HookOptions {
  readonly dir?: string | undefined;
  readonly actor?: string | undefined;
  /** The hook is installed for every folder, so it starts no ledger outside a git repository. */
  readonly user?: boolean | undefined;
}

export async function hook(
  agent: string,
  { dir, actor, user }: HookOptions,
  read = readStandardInput,
): Promise<void> {
  const errors: unknown[] = [];
  let context: LedgerContext | undefined;
  let payload: JsonRecord = {};
  let reply: HookReply = {};
  let finish: (() => Promise<CairnError | null>) | undefined;
  try {
    if (agent === "git") {
      context = open({ dir, actor });
      await (await import("../features/agents/hooks/commit.js")).recordCommit(context);
    } else {
      const bytes = await read();
      const named = DIALECTS.find((known) => known.agent === agent) ?? unknownAgent(agent);
      payload = payloadOf(bytes);
      const dialect = dialectOf(agent, payload) ?? named;
      const place = whereabouts(payload.cwd, dialect.project(payload));
      const { cwd } = place;
      const options = { dir, cwd, actor: actor ?? (process.env.CAIRN_ACTOR || dialect.agent) };
      context = open(options);
      const isWanted = !user || existsSync(context.journal.store.location) || findRepository(cwd) !== null;
      const onFailure = (error: unknown): number => errors.push(error);
      if (isWanted) {
        await dialect.prepare?.(payload);
        const call = new Hook(context, { dialect, payload, bytes, ...place, onFailure });
        reply = await call.reply();
        const check = await call.possibleCheck(reply);
        if (check) finish = async () => (await import("./observe.js")).observe(options, check);
      }
    }
  } catch (error) {
    errors.push(error);
    reply = failedStart(error, dialectOf(agent, payload)?.read(payload));
  }
  await context?.journal.close().catch((error) => errors.push(error));
  const failure = await finish?.().catch(toCairnError);
  if (failure) errors.push(new CairnError(failure.code, failure.message, failure.hint));
  if (agent !== "git") say(1, JSON.stringify(dialectOf(agent, payload)?.write(payload, reply) ?? {}));
  if (errors.length > 0) report(agent, toCairnError(errors[0]), () => context ?? open({ dir }));
}

/** A hook never waits on a network. */
function open(options: OpenOptions): LedgerContext {
  const context = openContext({ ...options, isOffline: true }, FEATURES);
  refuseLinks(context);
  return context;
}

function payloadOf(bytes: Buffer): JsonRecord {
  const payload = parseObject(abridged(bytes));
  if (typeof payload?.hook_event_name === "string") return payload;
  const problem = payload === null ? "is not a JSON object" : "has no hook_event_name";
  throw new CairnError(
    "INVALID_INPUT",
    `The payload (${bytes.length} bytes) ${problem}.`,
    "Check that the agent calls the hook as `cairn install` sets it up.",
  );
}

function unknownAgent(agent: string): never {
  const known = DIALECTS.map((dialect) => dialect.agent).join(", ");
  throw new CairnError("INVALID_INPUT", `There are no hooks for "${agent}".`, `Use one of: ${known}, git.`);
}

function report(agent: string, error: CairnError, reach: () => LedgerContext): void {
  let { message } = error;
  try {
    const { store, author } = reach().journal;
    message = clip(new Redactor(author.surroundings).text(message), 500);
    keepHookFailure(store.location, { at: new Date().toISOString(), agent, message, hint: error.hint });
  } catch {
    // The ledger cannot be reached, so the failure goes only to standard error.
  }
  say(2, oneLine(`cairn: [${error.code}] ${message} ${error.hint}`));
}

function say(descriptor: 1 | 2, line: string): void {
  try {
    writeSync(descriptor, `${line}\n`);
  } catch {
    // The agent has stopped listening.
  }
}
