// What `doctor` finds of one agent's wiring.

import { basename } from "node:path";
import * as Effect from "effect/Effect";
import { attempt, CurrentLedger, type OpGen, op, workspace } from "../../../operation/context.js";
import type { Diagnostic } from "../../../operation/diagnostics.js";
import { about, fine, problem, type Remark, warning } from "../../../operation/diagnostics.js";
import { readForSearch } from "../../../platform/files.js";
import { commitNamed } from "../../../platform/git.js";
import type { Workspace } from "../../../platform/workspace.js";
import { clearHookFailures, describeHookFailures, recentHookFailures } from "../hooks/failures.js";
import type { Piece } from "./piece.js";
import { COMMIT_PROBE, hookProbe, type Probe, PUSH_PROBE, runProbe, SERVER_PROBE } from "./probe.js";
import { type InstallTarget, isInUse } from "./target.js";
import { TARGETS } from "./targets.js";
import { type InspectedPiece, Wiring } from "./wiring.js";

const SUBJECTS = {
  hooks: "The hook",
  mcp: "The MCP server",
  sandbox: "The sandbox's access to the ledger",
  instructions: "The instruction block",
};

/** The settings with which Claude Code, Codex and Gemini CLI turn every hook off. */
const HOOKS_OFF =
  /"disableAllHooks"\s*:\s*true|^\s*(?:codex_)?hooks\s*=\s*false|"hooksConfig"\s*:\s*\{[^}]*"enabled"\s*:\s*false/m;

export const examine = op(function* ({ clear }: { readonly clear: boolean }): OpGen<Diagnostic[]> {
  const here = yield* workspace;
  const { location } = (yield* CurrentLedger).journal.store;
  if (clear) clearHookFailures(location);
  const wirings = yield* attempt(async () => [await Wiring.at(here, false), await Wiring.at(here, true)]);
  const recording = attempt(async () => hookFailureRemarks(location));
  const agents = TARGETS.map((target) =>
    about(
      target.name,
      attempt(() => agentRemarks(target, wirings, here)),
    ),
  );
  return (yield* Effect.all([about("recording", recording), ...agents])).flat();
});

function hookFailureRemarks(ledger: string): Remark[] {
  const hookFailures = recentHookFailures(ledger);
  const hint = hookFailures.at(-1)?.hint;
  return hint === undefined
    ? []
    : [problem(describeHookFailures(hookFailures), `${hint} Then run: cairn doctor --clear`)];
}

async function agentRemarks(
  target: InstallTarget,
  wirings: readonly Wiring[],
  here: Workspace,
): Promise<Remark[]> {
  const installed = wirings.filter((wiring) => wiring.isInstalled(target));
  if (installed.length === 0 && isInUse(target, here.root))
    return [
      warning("It seems to be in use, and Cairn is not installed for it.", `cairn install ${target.name}`),
    ];
  const remarks = installed.flatMap((wiring) => {
    const repair = `cairn install ${target.name} --repair${wiring.site.root === null ? " --user" : ""}`;
    return wiring.inspect(target).map((found) => pieceRemark(target.name, found, here, repair));
  });
  return Promise.all(remarks);
}

async function pieceRemark(
  agent: string,
  { piece, state, upgrade }: InspectedPiece,
  here: Workspace,
  repair: string,
): Promise<Remark> {
  const { part, command, script } = piece;
  const path = here.pathInTree(piece.path);
  const subject = `${SUBJECTS[part]} in ${path}`;
  const fault = part === "hooks" ? problem : warning;
  // A checkout's files can hold any command, so only those that `install` writes are run.
  if (state === "changed") return fault(`${subject} has been changed, so it was not tested.`, repair);
  if (state !== "installed") return fault(`${subject} is ${state}.`, repair);
  if (script?.obstacle) return problem(`${subject} ${script.obstacle.problem}.`, script.obstacle.fix);
  if (command === undefined) return fine(`${subject} is in place.`);
  if (HOOKS_OFF.test(readForSearch(piece.path)))
    return problem(`${path} turns all hooks off.`, "Remove that setting.");
  if (upgrade !== undefined)
    return warning(
      `${subject} does not work on Windows, so it was not tested.`,
      repair.replace(" --repair", ""),
    );
  const probe = probeFor(agent, piece, here.root);
  if (probe === COMMIT_PROBE && !(await commitNamed(here.root, "HEAD").catch(() => null)))
    return fine(`${subject} is in place, and has no commit to be tested on yet.`);
  const failure = await runProbe(probe, command, here.root);
  return failure === null
    ? fine(`${subject} ${probe.success}.`)
    : problem(`${subject} ${failure}.`, `Install cairnlog in the project or globally, then run: ${repair}`);
}

function probeFor(agent: string, { part, path }: Piece, root: string): Probe {
  if (part === "mcp") return SERVER_PROBE;
  if (agent !== "git") return hookProbe(agent, root);
  return basename(path) === "pre-push" ? PUSH_PROBE : COMMIT_PROBE;
}
