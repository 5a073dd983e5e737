// The "context" section of cairn.json: which documents there are, and who is given which.
import * as Schema from "effect/Schema";
import { CairnError } from "../kernel/errors.js";
import { suggest } from "../kernel/nearest.js";
import { isInTree, isSecretFile, plainPath } from "../shared/paths.js";
import { Text, Texts } from "../shared/schema.js";

/** Both lists are in order of priority. */
export const TIERS = ["hot", "warm", "cold"] as const;
export const AUTHORITIES = ["canonical", "supporting", "generated"] as const;

export const MemoryScope = Schema.Literals(["agent", "role", "project"]);
export type MemoryScope = typeof MemoryScope.Type;

const optional = Schema.optionalKey;
const Tokens = Schema.Int.check(Schema.isGreaterThanOrEqualTo(0));
const Days = Schema.Finite.check(Schema.isGreaterThan(0));
const Host = Schema.String.check(
  Schema.isPattern(/^[^\s/]+$/, { expected: 'a host with no scheme or path, such as "nodejs.org"' }),
);

const SourceSetting = Schema.Struct({
  path: Text,
  tier: optional(Schema.Literals(TIERS)),
  authority: optional(Schema.Literals(AUTHORITIES)),
  required: optional(Schema.Boolean),
  maxAgeDays: optional(Days),
  roles: optional(Texts),
  description: optional(Text),
});

const RoleSetting = Schema.Struct({
  description: optional(Text),
  capabilities: optional(Texts),
  boundaries: optional(Texts),
  queryHints: optional(Texts),
});

const AgentSetting = Schema.Struct({
  roles: optional(Texts),
  budget: optional(Tokens),
  memory: optional(
    Schema.Struct({ budget: optional(Tokens), promoteTo: optional(Schema.Array(MemoryScope)) }),
  ),
});

export const ManifestSetting = Schema.Struct({
  sources: Schema.Array(Schema.Union([Text, SourceSetting])),
  roles: optional(Schema.Record(Schema.String, RoleSetting)),
  agents: optional(Schema.Record(Schema.String, AgentSetting)),
  allowedDomains: optional(Schema.Array(Host)),
});
export type ManifestSetting = typeof ManifestSetting.Type;

export const MANIFEST_EXAMPLE =
  '{"sources": ["docs", {"path": "AGENTS.md", "tier": "hot", "authority": "canonical"}]}';

export interface DeclaredSource {
  readonly path: string;
  readonly tier: (typeof TIERS)[number];
  readonly authority: (typeof AUTHORITIES)[number];
  readonly isRequired: boolean;
  /** How old its snapshot may be. */
  readonly maxAgeDays: number | null;
  /** Null if it is for everyone. */
  readonly roles: readonly string[] | null;
}

export interface Agent {
  readonly name: string;
  readonly roles: readonly string[];
  readonly budget: number;
  /** The part of `budget` that memory may take. */
  readonly memoryBudget: number;
  /** The scopes for which it may propose what it has learnt. */
  readonly promoteTo: readonly MemoryScope[];
}

export interface Manifest {
  readonly sources: readonly DeclaredSource[];
  readonly roles: Readonly<Record<string, typeof RoleSetting.Type>>;
  readonly agents: readonly Agent[];
  readonly allowedDomains: readonly string[];
}

const DEFAULT_BUDGET = 20_000;
const MEMORY_SHARE = 0.1;

function sourceOf(setting: ManifestSetting["sources"][number]): DeclaredSource {
  const full = typeof setting === "string" ? { path: setting } : setting;
  const { tier = "warm", authority = "supporting", required = true, maxAgeDays = null, roles = null } = full;
  return { path: plainPath(full.path), tier, authority, isRequired: required, maxAgeDays, roles };
}

function agentOf(name: string, setting: typeof AgentSetting.Type): Agent {
  const { roles = [], budget = DEFAULT_BUDGET, memory } = setting;
  const memoryBudget = memory?.budget ?? Math.floor(budget * MEMORY_SHARE);
  return { name, roles, budget, memoryBudget, promoteTo: memory?.promoteTo ?? ["agent"] };
}

/** Fills in the defaults, and refuses an inconsistent manifest. */
export function manifestOf(setting: ManifestSetting): Manifest {
  const { roles = {}, allowedDomains = [] } = setting;
  const sources = setting.sources.map(sourceOf);
  const agents = Object.entries(setting.agents ?? {}).map(([name, agent]) => agentOf(name, agent));
  const paths = new Set<string>();
  for (const { path } of sources) {
    if (!isInTree(path)) refuse(`the source ${path} lies outside the tree`, "Give its path from the top.");
    if (isSecretFile(path)) refuse(`the source ${path} is a file for secrets`, "Remove it.");
    if (paths.has(path)) refuse(`the source ${path} is declared twice`, "Remove one.");
    paths.add(path);
  }
  for (const role of [...sources, ...agents].flatMap((user) => user.roles ?? []))
    if (!Object.hasOwn(roles, role))
      refuse(`the role "${role}" is not under "roles"`, suggest(role, Object.keys(roles)));
  for (const { name, budget, memoryBudget } of agents)
    if (memoryBudget > budget) refuse(`the memory budget of ${name} is over its whole budget`, "Lower it.");
  return { sources, roles, agents, allowedDomains };
}

function refuse(problem: string, hint: string): never {
  throw new CairnError("INVALID_CONFIG", `cairn.json, in "context": ${problem}.`, hint);
}

export function declaredAgent({ agents }: Manifest, name: string): Agent | undefined {
  return agents.find((agent) => agent.name.toLowerCase() === name.toLowerCase());
}

/** If a manifest names any agents, other agents are refused. */
export function agentNamed(manifest: Manifest, name: string): Agent {
  const agent = manifest.agents.length === 0 ? agentOf(name, {}) : declaredAgent(manifest, name);
  if (agent !== undefined) return agent;
  const names = manifest.agents.map((known) => known.name);
  throw new CairnError("NOT_FOUND", `The manifest names no agent "${name}".`, suggest(name, names));
}

export function isMeantFor({ roles }: DeclaredSource, held: readonly string[]): boolean {
  return roles === null || roles.some((role) => held.includes(role));
}
