import { accessSync, constants, readFileSync } from "node:fs";
import * as Effect from "effect/Effect";
import { CairnError, messageOf } from "../../../projections/kernel/errors.js";
import { counted } from "../../../projections/kernel/text.js";
import { clearMishaps, describeMishaps, recentMishaps } from "../../agents/hooks/mishaps.js";
import { existingPart } from "../../agents/install/files.js";
import type { Piece, PieceState } from "../../agents/install/piece.js";
import { probeHook, probeServer } from "../../agents/install/probe.js";
import { isInUse, type Target } from "../../agents/install/target.js";
import { TARGETS } from "../../agents/install/targets.js";
import { describeDamage } from "../../log/damage.js";
import type { Journal } from "../../replay/journal.js";
import type { Workspace } from "../../workspace/workspace.js";
import { gateSettings } from "../audit/subject.js";
import { trustedKeys } from "../audit/trust.js";
import { findManifest } from "../context/manifest.js";
import { allowsSelfApproval } from "../decisions/steps.js";
import { policyAt } from "../delegation/settings.js";
import { targetAt } from "../graph/target.js";
import { exportDrift } from "../memory/drift.js";
import { settingsOf as memorySettings } from "../memory/settings.js";
import { usualExpiry } from "../packs/add.js";
import { Session, type SessionParts, type Task } from "../session.js";
import { acceptedKeys } from "../sync/sync.js";
import { settingsOf as teamSettings } from "../team/settings.js";
import type { Finding } from "./doctor.js";
import { hookSettings } from "./settings.js";
import { Wiring } from "./wiring.js";

type Remark = Omit<Finding, "subject">;

/** The settings with which Claude Code, Codex and Gemini CLI turn every hook off. */
const HOOKS_OFF =
  /"disableAllHooks"\s*:\s*true|^\s*(?:codex_)?hooks\s*=\s*false|"hooksConfig"\s*:\s*\{[^}]*"enabled"\s*:\s*false/m;

export async function diagnose(session: SessionParts, clears: boolean): Promise<Finding[]> {
  const { journal, workspace } = session;
  const here = workspace();
  if (clears) clearMishaps(journal.store.location);
  const findings = [
    ...(await about("ledger", () => ledgerRemarks(journal))),
    ...(await about("config", () => configRemarks(session, here))),
    ...(await about("memory", () => driftRemarks(session, here))),
    ...(await about("recording", async () => mishapRemarks(journal.store.location))),
  ];
  const wirings = [await Wiring.at(here, false), await Wiring.at(here, true)];
  for (const target of TARGETS)
    findings.push(...(await about(target.name, () => agentRemarks(target, wirings, here))));
  // One broken setting is met by everything that reads it.
  return findings.filter(
    ({ message, fix }, index) =>
      findings.findIndex((first) => first.message === message && first.fix === fix) === index,
  );
}

/** Whatever refuses to be looked at is a finding too, and its hint is the fix. */
async function about(subject: string, examine: () => Promise<Remark[]>): Promise<Finding[]> {
  const remarks = await examine().catch((error) => {
    if (!(error instanceof CairnError)) throw error;
    return [problem(error.message, error.hint)];
  });
  return remarks.map((remark) => ({ subject, ...remark }));
}

function fine(message: string): Remark {
  return { level: "ok", message, fix: null };
}

function warning(message: string, fix: string): Remark {
  return { level: "warning", message, fix };
}

function problem(message: string, fix: string): Remark {
  return { level: "problem", message, fix };
}

async function ledgerRemarks(journal: Journal): Promise<Remark[]> {
  const { ok, events, chains, problems } = await journal.verify();
  const { location } = journal.store;
  const remarks = problems.map((found) =>
    problem(
      found.code === "LEDGER_DAMAGED" ? `Damage at ${describeDamage(found)}` : found.message,
      "Restore it from a backup, or run: cairn audit repair",
    ),
  );
  try {
    accessSync(existingPart(location), constants.W_OK);
  } catch (error) {
    remarks.push(
      problem(`It cannot be written: ${messageOf(error)}.`, "Make that folder writable, or set CAIRN_DIR."),
    );
  }
  if (!ok || remarks.length > 0) return remarks;
  return [
    fine(
      chains.length === 0
        ? `The first write creates it at ${location}.`
        : `${counted(events, "event")} verified at ${location}.`,
    ),
  ];
}

function run<Result>(session: SessionParts, task: Task<Result>): Promise<Result> {
  return Effect.runPromise(Effect.provideService(task, Session, session));
}

async function configRemarks(session: SessionParts, here: Workspace): Promise<Remark[]> {
  const config = await here.config();
  // Each section is checked as it is read.
  for (const read of [trustedKeys, gateSettings, acceptedKeys, allowsSelfApproval, usualExpiry]) read(config);
  await Promise.all([
    hookSettings(here),
    memorySettings(here),
    findManifest(here),
    policyAt(here),
    targetAt(here, undefined),
    run(session, teamSettings(here)),
  ]);
  const { checks } = config;
  if (checks.length > 0) return [fine(`cairn.json names ${counted(checks.length, "check")}.`)];
  const fix = 'Write a cairn.json such as {"checks": {"test": "npm test"}}.';
  return [warning("No check is named, so an agent can run none through MCP.", fix)];
}

async function driftRemarks(session: SessionParts, here: Workspace): Promise<Remark[]> {
  const drifted = await run(session, exportDrift(here));
  return drifted.map((sentence) => warning(sentence, "cairn memory export"));
}

function mishapRemarks(ledger: string): Remark[] {
  const mishaps = recentMishaps(ledger);
  const hint = mishaps.at(-1)?.hint;
  return hint === undefined
    ? []
    : [problem(describeMishaps(mishaps), `${hint} Then run: cairn doctor --clear`)];
}

async function agentRemarks(target: Target, wirings: readonly Wiring[], here: Workspace): Promise<Remark[]> {
  const installed = wirings.filter((wiring) => wiring.isInstalled(target));
  if (installed.length === 0 && isInUse(target, here.root))
    return [
      warning("It seems to be in use, and Cairn is not installed for it.", `cairn install ${target.name}`),
    ];
  const remarks = installed.flatMap((wiring) => {
    const repair = `cairn install ${target.name} --repair${wiring.site.root === null ? " --user" : ""}`;
    return wiring
      .inspect(target)
      .map(({ piece, state }) => pieceRemark(target.name, piece, state, here, repair));
  });
  return Promise.all(remarks);
}

async function pieceRemark(
  agent: string,
  piece: Piece,
  state: PieceState,
  here: Workspace,
  repair: string,
): Promise<Remark> {
  const { part, command } = piece;
  const path = here.pathInTree(piece.path);
  const subject = `${{ hooks: "The hook", mcp: "The MCP server", instructions: "The instruction block" }[part]} in ${path}`;
  if (state === "missing" || state === "incomplete")
    return (part === "hooks" ? problem : warning)(`${subject} is ${state}.`, repair);
  // A checkout's files can hold any command, so only those that `install` writes are run.
  if (state === "changed")
    return (part === "hooks" ? problem : warning)(
      `${subject} has been changed, so it was not tested.`,
      repair,
    );
  if (HOOKS_OFF.test(readFileSync(piece.path, "utf8")) && part !== "instructions")
    return problem(`${path} turns all hooks off.`, "Remove that setting.");
  if (command === undefined) return fine(`${subject} is in place.`);
  const failure = await (part === "hooks"
    ? probeHook(agent, command, here.root)
    : probeServer(command, here.root));
  if (failure !== null)
    return problem(
      `${subject} ${failure}.`,
      `Install cairnlog in the project or globally, then run: ${repair}`,
    );
  return fine(`${subject} ${part === "hooks" ? "recorded a test call" : "answered"}.`);
}
