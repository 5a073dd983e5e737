import { readFileSync } from "node:fs";
import { checksToEnforce } from "../../../projections/audit/gate.js";
import type { NamedCheck } from "../../../projections/evidence/checks.js";
import type { PublicKey } from "../../engine/log/signed-note.js";
import { type Config, parseConfig } from "../../platform/config.js";
import { commitNamed } from "../../platform/git.js";
import { commitTree, configAt, defaultBase, mergeBase, mergeBaseTime } from "../../platform/revisions.js";
import type { Tree } from "../../platform/tree.js";
import type { Workspace } from "../../platform/workspace.js";
import { checksSetting } from "../evidence/settings.js";
import { type GatePolicy, gateSettings, trustedKeys } from "./settings.js";

export interface GateSubject {
  /** The commit, or null for the working tree. */
  readonly head: string | null;
  /** Where the policy was read. Null if there is no base, and it came from the head. */
  readonly base: string | null;
  readonly tree: Tree;
  /** The commit at which the work left its base. */
  readonly fork: string | null;
  readonly branch: string | null;
  readonly mergeBaseTime: string | null;
  readonly checks: readonly NamedCheck[];
  /** As the head alone has them. */
  readonly ownChecks: readonly NamedCheck[];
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
    tree: head === null ? await here.tree() : await commitTree(root, head),
    fork: here.isRepository ? await mergeBase(root, baseCommit ?? head ?? "HEAD", head ?? "HEAD") : null,
    branch: request?.branch ?? asked.head ?? here.branch,
    mergeBaseTime: baseCommit === null ? null : await mergeBaseTime(root, baseCommit, head ?? "HEAD"),
    checks: checksToEnforce(baseConfig.get(checksSetting), headConfig.get(checksSetting)),
    ownChecks: headConfig.get(checksSetting),
    trusted: baseConfig.get(trustedKeys),
    policy: baseConfig.get(gateSettings),
  };
}

interface PullRequest {
  readonly head: string;
  readonly base: string;
  readonly branch: string;
}

/** GitHub Actions checks out a trial merge by default, on which no check has run. Its event names the real head. */
export function pullRequestInCi(): PullRequest | null {
  const path = process.env.GITHUB_EVENT_PATH;
  const request = path ? JSON.parse(readFileSync(path, "utf8")).pull_request : undefined;
  return request ? { head: request.head.sha, base: request.base.sha, branch: request.head.ref } : null;
}
