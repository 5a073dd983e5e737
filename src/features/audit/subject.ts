import { existsSync, readFileSync } from "node:fs";
import { checksToEnforce } from "../../../projections/audit/gate.js";
import type { NamedCheck } from "../../../projections/evidence/checks.js";
import { CairnError } from "../../../projections/kernel/errors.js";
import { type JsonRecord, objectOf, parseObject, textOf } from "../../../projections/kernel/json.js";
import type { PublicKey } from "../../engine/log/signed-note.js";
import { type Config, parseConfig } from "../../platform/config.js";
import { commitNamed, findCommit } from "../../platform/git.js";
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
  /** The base's `cairn.json`. */
  readonly config: Config;
  readonly trusted: readonly PublicKey[];
  readonly policy: GatePolicy;
}

export async function subjectOf(
  here: Workspace,
  asked: { readonly head?: string | undefined; readonly base?: string | undefined },
): Promise<GateSubject> {
  const { root } = here;
  // GitHub Actions checks out a trial merge by default, on which no check has run. Its event names the real head.
  const request = objectOf(gitHubEvent().pull_request);
  const headName = asked.head ?? textOf(objectOf(request.head).sha);
  const head = headName === null ? null : await commitNamed(root, headName);
  const base = asked.base ?? (await newestBase(root, objectOf(request.base))) ?? (await defaultBase(root));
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
    branch: textOf(objectOf(request.head).ref) ?? asked.head ?? here.branch,
    mergeBaseTime: baseCommit === null ? null : await mergeBaseTime(root, baseCommit, head ?? "HEAD"),
    checks: checksToEnforce(baseConfig.get(checksSetting), headConfig.get(checksSetting)),
    ownChecks: headConfig.get(checksSetting),
    config: baseConfig,
    trusted: baseConfig.get(trustedKeys),
    policy: baseConfig.get(gateSettings),
  };
}

/** Empty outside GitHub Actions. */
export function gitHubEvent(): JsonRecord {
  const path = process.env.GITHUB_EVENT_PATH;
  if (!path) return {};
  const event = existsSync(path) ? parseObject(readFileSync(path, "utf8")) : null;
  if (event !== null) return event;
  const hint = "Make that file reachable from here, or unset the variable.";
  throw new CairnError("INVALID_INPUT", `GITHUB_EVENT_PATH names ${path}, which holds no event.`, hint);
}

/** The event's commit lags a base branch that has moved, so it counts only if the clone's branch is older still. */
async function newestBase(root: string, base: JsonRecord): Promise<string | null> {
  const [commit, branch] = [textOf(base.sha), `refs/remotes/origin/${base.ref}`];
  const tip = commit === null ? null : await findCommit(root, branch);
  if (commit === null || tip === null) return commit;
  return tip !== commit && (await mergeBase(root, tip, commit)) === tip ? commit : branch;
}
