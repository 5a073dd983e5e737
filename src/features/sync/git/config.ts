// Carries the git settings of the user's repository over to the bare one.

import { runGit, splitOnNul } from "../../../platform/git.js";

export type GitSetting = readonly [name: string, value: string];

interface ListedSetting {
  readonly name: string;
  readonly value: string;
  /** Whether it is the repository's own. Git reads the user's by itself. */
  readonly isLocal: boolean;
}

const TRANSPORT = /^(?:(?:http|credential|url|ssh|protocol)\.|core\.(?:sshcommand|askpass|gitproxy)$)/;

export async function settingsAt(cwd: string, env: NodeJS.ProcessEnv = {}): Promise<ListedSetting[]> {
  const fields = splitOnNul(
    await runGit(["config", "--list", "--show-scope", "-z"], { cwd, env }).catch(() => ""),
  );
  return fields.flatMap((scope, index) => {
    const [, name = "", value = "true"] =
      /^([^\n]*)(?:\n(.*))?$/s.exec(Buffer.from(fields[index + 1] ?? "", "latin1").toString()) ?? [];
    return index % 2 === 0 ? [{ name, value, isLocal: scope === "local" || scope === "worktree" }] : [];
  });
}

/** Those that decide how a remote is reached. */
export function transportOf(settings: readonly ListedSetting[]): GitSetting[] {
  return settings.filter(({ name }) => TRANSPORT.test(name)).map(({ name, value }) => [name, value]);
}

/**
 * What a repository that sees only `seen` lacks of `wanted`, with the later values that override it. The rest must
 * not be given again, or a header would be sent twice.
 */
export function missedBy(seen: readonly ListedSetting[], wanted: readonly GitSetting[]): GitSetting[] {
  const held = new Set(seen.map(({ name, value }) => `${name}\n${value}`));
  const differing = new Set<string>();
  return wanted.filter(([name, value]) => {
    if (!held.has(`${name}\n${value}`)) differing.add(name);
    return differing.has(name);
  });
}

/** In the environment, a token is not shown to everyone who lists processes. */
export function variablesFor(settings: readonly GitSetting[]): NodeJS.ProcessEnv {
  const first = Number(process.env.GIT_CONFIG_COUNT ?? 0);
  const pairs = settings.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${first + index}`, key],
    [`GIT_CONFIG_VALUE_${first + index}`, value],
  ]);
  return { ...Object.fromEntries(pairs), GIT_CONFIG_COUNT: String(first + settings.length) };
}
