import { checksToEnforce } from "../../../projections/audit/gate.js";
import type { NamedCheck } from "../../../projections/evidence/checks.js";
import type { PublicKey } from "../../engine/log/signed-note.js";
import { type Config, parseConfig } from "../../platform/config.js";
import { commitNamed } from "../../platform/git.js";
import { Tree } from "../../platform/tree.js";
import type { Workspace } from "../../platform/workspace.js";
import { checksSetting } from "../evidence/settings.js";
import { commitEntries, configAt, defaultBase, mergeBaseTime, pullRequestInCi } from "./revisions.js";
import { type GatePolicy, gateSettings, trustedKeys } from "./settings.js";

export interface GateSubject {
  /** The commit, or null for the working tree. */
  readonly head: string | null;
  /** Where the policy was read. Null if there is no base, and it came from the head. */
  readonly base: string | null;
  readonly fingerprint: string;
  readonly branch: string | null;
  readonly mergeBaseTime: string | null;
  readonly checks: readonly NamedCheck[];
  readonly trusted: readonly PublicKey[];
  readonly policy: GatePolicy;
}

export async function subjectOf(
  here: Workspace,
  asked: { readonly head?: string | undefined; readonly base?: string | undefined },
): Promise<GateSubject> {
  const { root } = here;
  const request = pullRequestInCi();
  const headName = asked.head ?? request?.head;
  const head = headName === undefined ? null : await commitNamed(root, headName);
  const base = asked.base ?? request?.base ?? (await defaultBase(root));
  const baseCommit = base === null ? null : await commitNamed(root, base);

  const configOf = async (commit: string): Promise<Config> =>
    parseConfig((await configAt(root, commit)) ?? "{}", here.settingKeys);
  const headConfig = head === null ? await here.config() : await configOf(head);
  const baseConfig = baseCommit === null ? headConfig : await configOf(baseCommit);
  return {
    head,
    base,
    fingerprint: (head === null ? await here.tree() : Tree.of(await commitEntries(root, head))).fingerprint,
    branch: request?.branch ?? asked.head ?? here.branch,
    mergeBaseTime: baseCommit === null ? null : await mergeBaseTime(root, baseCommit, head ?? "HEAD"),
    checks: checksToEnforce(baseConfig.get(checksSetting), headConfig.get(checksSetting)),
    trusted: baseConfig.get(trustedKeys),
    policy: baseConfig.get(gateSettings),
  };
}
