import { distinct } from "../../../../projections/kernel/lists.js";
import { oneLine } from "../../../../projections/kernel/text.js";
import { attempt, CurrentLedger, type OpGen } from "../../../operation/context.js";
import { flag, list } from "../../../operation/fields.js";
import { defineOperation } from "../../../operation/operation.js";

export interface InstallRequest {
  readonly agents?: readonly string[] | undefined;
  readonly user?: boolean | undefined;
  readonly dryRun?: boolean | undefined;
  readonly status?: boolean | undefined;
  readonly repair?: boolean | undefined;
  readonly remove?: boolean | undefined;
}

export interface Installed {
  /** As things stand afterwards. A part is `changed` if it is not what `install` would write now. */
  readonly agents: readonly {
    readonly agent: string;
    readonly parts: readonly {
      readonly part: "hooks" | "mcp" | "sandbox" | "instructions";
      readonly path: string;
      readonly state: "missing" | "incomplete" | "changed" | "installed";
    }[];
  }[];
  readonly changes: readonly {
    readonly path: string;
    readonly change: "added" | "modified" | "deleted";
    readonly diff: string;
  }[];
  /** What is left for the user to do. */
  readonly notes: readonly string[];
  /** Commands by name, from the project's own files, if `cairn.json` names no check. They are not written. */
  readonly proposedChecks: Readonly<Record<string, string>>;
}

export const install = defineOperation({
  name: "install",
  description: "Set up agents' hooks, MCP server and instructions",
  example: "cairn install claude codex --dry-run",
  input: {
    agents: list(
      "claude, codex, cursor, gemini, opencode, vscode, kimi, continue or git (default: those in use)",
    ),
    user: flag("change the user's own settings, and not the project's"),
    dryRun: flag("show the diff, and write nothing"),
    status: flag("show what is installed"),
    repair: flag("also rewrite Cairn's entries that have been changed"),
    remove: flag("take Cairn's entries out again"),
  },
  cli: { positional: ["agents"] },
  *run(input): OpGen<Installed> {
    const context = yield* CurrentLedger;
    return yield* attempt(async () => (await import("./wiring.js")).rewire(context, input));
  },
  text: (installed, request) =>
    (request.status
      ? statusLines(installed)
      : [...changeLines(installed, request), ...proposalLines(installed)]
    ).join("\n"),
});

function proposalLines({ proposedChecks: checks }: Installed): string[] {
  if (Object.keys(checks).length === 0) return [];
  return [
    "No check is named yet. The project's files suggest these, for cairn.json:",
    JSON.stringify({ checks }),
  ];
}

function statusLines({ agents }: Installed): string[] {
  if (agents.length === 0) return ["Cairn is not installed for any agent here, and none seems to be in use."];
  return agents.flatMap(({ agent, parts }) =>
    parts.map(
      ({ part, path, state }) => `${agent.padEnd(10)}${part.padEnd(14)}${state.padEnd(12)}${oneLine(path)}`,
    ),
  );
}

function changeLines(
  { agents, changes, notes }: Installed,
  { dryRun, remove, user }: InstallRequest,
): string[] {
  const parts = remove ? [] : agents.flatMap((agent) => agent.parts);
  const changed = distinct(parts.filter(({ state }) => state === "changed").map(({ path }) => path));
  const repair = `cairn install --repair${user ? " --user" : ""}`;
  const kept = changed.map(
    (path) => `Kept Cairn's changed entries in ${oneLine(path)}. To rewrite them: ${repair}`,
  );
  const names = agents.map(({ agent }) => agent).join(", ");
  if (changes.length === 0)
    return [...kept, remove ? "There is nothing to remove." : `Already installed for ${names}.`];
  if (dryRun)
    return [...changes.map(({ diff }) => diff.replaceAll("\r\n", "\n")), ...kept, "Nothing was written."];
  const written = changes.map(({ path, change }) => `${change.padEnd(9)}${oneLine(path)}`);
  return [
    ...written,
    ...kept,
    ...notes,
    remove ? "Removed." : `Installed for ${names}. To test it: cairn doctor`,
  ];
}
