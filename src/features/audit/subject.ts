// What a gate judges, and by whose rules.
import * as Schema from "effect/Schema";
import { checksToHold } from "../../../projections/audit/gate.js";
import type { NamedCheck } from "../../../projections/evidence/checks.js";
import type { PublicKey } from "../../engine/log/signed-note.js";
import { type Config, parseConfig } from "../../platform/config.js";
import { Tree } from "../../platform/tree.js";
import type { Workspace } from "../../platform/workspace.js";
import { commitEntries, commitNamed, configAt, partedAt, pullRequestInCi, usualBase } from "./revisions.js";
import { trustedKeys } from "./trust.js";

export interface Subject {
  /** The commit, or null for the working tree. */
  readonly head: string | null;
  /** Where the policy was read. Null if there is no base, and it came from the head. */
  readonly base: string | null;
  readonly fingerprint: string;
  readonly branch: string | null;
  readonly partedAt: string | null;
  readonly checks: readonly NamedCheck[];
  readonly trusted: readonly PublicKey[];
  readonly policy: typeof GateSetting.Type;
}

const GateSetting = Schema.Struct({
  rerun: Schema.optionalKey(Schema.Boolean),
  requireSignature: Schema.optionalKey(Schema.Boolean),
  allowOverrides: Schema.optionalKey(Schema.Boolean),
});

export function gateSettings(config: Config): Subject["policy"] {
  const example = '{"rerun": true, "requireSignature": true, "allowOverrides": false}';
  return config.section("gate", GateSetting, example) ?? {};
}

export async function subjectOf(
  here: Workspace,
  asked: { readonly head?: string | undefined; readonly base?: string | undefined },
): Promise<Subject> {
  const { root } = here;
  const request = pullRequestInCi();
  const headName = asked.head ?? request?.head;
  const head = headName === undefined ? null : await commitNamed(root, headName);
  const base = asked.base ?? request?.base ?? (await usualBase(root));
  const baseCommit = base === null ? null : await commitNamed(root, base);

  const configOf = async (commit: string): Promise<Config> =>
    parseConfig((await configAt(root, commit)) ?? "{}");
  const proposed = head === null ? await here.config() : await configOf(head);
  const standing = baseCommit === null ? proposed : await configOf(baseCommit);
  return {
    head,
    base,
    fingerprint: (head === null ? await here.tree() : Tree.of(await commitEntries(root, head))).fingerprint,
    branch: request?.branch ?? asked.head ?? here.branch,
    partedAt: baseCommit === null ? null : await partedAt(root, baseCommit, head ?? "HEAD"),
    checks: checksToHold(standing.checks, proposed.checks),
    trusted: trustedKeys(standing),
    policy: gateSettings(standing),
  };
}
