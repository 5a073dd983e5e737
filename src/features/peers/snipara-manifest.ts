// Merges Companion's two manifests. A manifest is policy, so it is imported as a plan that awaits approval.

import { basename } from "node:path";
import * as Effect from "effect/Effect";
import { CairnError, messageOf } from "../../../projections/kernel/errors.js";
import { type JsonRecord, objectOf, objectsOf } from "../../../projections/kernel/json.js";
import { clip } from "../../../projections/kernel/text.js";
import { CONFIG_FILE } from "../../engine/locate.js";
import { attempt, type OpGen, op } from "../../operation/context.js";
import { configWith, type Planned, planChange } from "../context/planning.js";
import { type ImportBatch, textIn, textsIn } from "./batch.js";
import { SNIPARA_MANIFESTS } from "./folder.js";

function mapped(record: unknown, convert: (entry: JsonRecord) => JsonRecord): JsonRecord {
  return Object.fromEntries(
    Object.entries(objectOf(record)).map(([name, entry]) => [name, convert(objectOf(entry))]),
  );
}

function sourceOf({ path, tier, authority, required, description }: JsonRecord): JsonRecord {
  return {
    path,
    tier: textIn(tier)?.toLowerCase(),
    authority: textIn(authority)?.toLowerCase(),
    required,
    description: textIn(description) ?? undefined,
  };
}

function agentOf({ roles, budget, memory }: JsonRecord): JsonRecord {
  const { totalTokens, memoryTokens } = objectOf(budget);
  // Companion's team is wider than a project, and Cairn has nothing wider.
  const promotes = objectsOf(objectOf(memory).promotionTargets).length > 0;
  return {
    roles: textsIn(roles),
    budget: totalTokens ?? undefined,
    memory: {
      budget: memoryTokens ?? undefined,
      promoteTo: promotes ? ["agent", "project"] : ["agent"],
    },
  };
}

function sectionOf(agents: JsonRecord, project: JsonRecord): unknown {
  const shared = [agents.organization, agents.project].flatMap((scope) => textsIn(objectOf(scope).sourceIds));
  const rolesWith = (id: unknown): string[] =>
    Object.entries(objectOf(agents.roles)).flatMap(([name, role]) =>
      textsIn(objectOf(role).sourceIds).includes(String(id)) ? name : [],
    );
  const ids = objectsOf(agents.sources).map(({ id }) => id);
  const named = Object.values(objectOf(agents.roles)).flatMap((role) => textsIn(objectOf(role).sourceIds));
  const stray = [...shared, ...named].find((id) => !ids.includes(id));
  if (stray !== undefined) {
    const problem = `${SNIPARA_MANIFESTS[0]} has "${clip(stray, 80)}" in "sourceIds", and no source with that id.`;
    throw new CairnError("INVALID_CONFIG", problem, "Correct it there.");
  }
  const { maxAgeDays } = objectOf(project.freshness);
  const sources = new Map<unknown, JsonRecord>();
  for (const source of objectsOf(project.sources))
    sources.set(source.path, { ...sourceOf(source), maxAgeDays });
  for (const source of objectsOf(agents.sources)) {
    const roles = shared.includes(String(source.id)) ? undefined : rolesWith(source.id);
    sources.set(source.path, { ...sources.get(source.path), ...sourceOf(source), roles });
  }
  const roles = mapped(agents.roles, ({ description, capabilities, boundaries, queryHints }) => ({
    description: textIn(description) ?? undefined,
    capabilities: textsIn(capabilities),
    boundaries: textsIn(boundaries),
    queryHints: textsIn(queryHints),
  }));
  // The round trip drops what is undefined.
  return JSON.parse(
    JSON.stringify({ sources: [...sources.values()], roles, agents: mapped(agents.agents, agentOf) }),
  );
}

export const planManifest = op(function* (batch: ImportBatch): OpGen<Planned | null> {
  const { folder, here } = batch;
  // The manifests are beside `.snipara`, or inside a copy of it that has another name.
  const beside = basename(folder.path) === ".snipara" ? "../" : "";
  const [agents = null, project = null] = yield* Effect.forEach(SNIPARA_MANIFESTS, (name) =>
    attempt(() => folder.object(beside + name)),
  );
  if (agents === null && project === null) return null;
  for (const policy of objectsOf(project?.policies)) {
    const title = textIn(policy.requirement);
    const reason = `It was the policy ${textIn(policy.id) ?? "without an id"} in Companion, for ${textIn(policy.scope) ?? "all work"}.`;
    if (title !== null) batch.decision({ identity: policy, at: undefined }, { title, reason });
  }
  if (agents !== null) folder.leaveOut(`${SNIPARA_MANIFESTS[0]}: memory categories, and budgets by scope`);
  const planning = op(function* () {
    if ((yield* attempt(() => here.config())).has("context")) {
      folder.leaveOut('The manifest: cairn.json has a "context" section already');
      return null;
    }
    const content = yield* attempt(async () => configWith(here, sectionOf(agents ?? {}, project ?? {})));
    const change = { path: CONFIG_FILE, content, summary: "Take over Companion's manifest" };
    return yield* planChange(here, change, true);
  })();
  return yield* Effect.catchIf(
    planning,
    ({ code }) => code === "INVALID_CONFIG" || code === "SECRET_FOUND",
    (error) => Effect.sync(() => folder.leaveOut(`The manifest: ${messageOf(error)}`)).pipe(Effect.as(null)),
  );
});
