import { accessSync, constants } from "node:fs";
import * as Effect from "effect/Effect";
import { CairnError, messageOf } from "../../../projections/kernel/errors.js";
import { counted } from "../../../projections/kernel/text.js";
import { describeDamage } from "../../engine/log/damage.js";
import type { Journal } from "../../engine/replay/journal.js";
import { Session, type SessionParts, type Task } from "../../operation/context.js";
import { fine, problem, type Remark, warning } from "../../operation/diagnostics.js";
import { existingPart } from "../../platform/files.js";
import type { Workspace } from "../../platform/workspace.js";
import { clearMishaps, describeMishaps, recentMishaps } from "../agents/hooks/failures.js";
import { agentRemarks } from "../agents/install/inspection.js";
import { TARGETS } from "../agents/install/targets.js";
import { Wiring } from "../agents/install/wiring.js";
import { hookSettings } from "../agents/settings.js";
import { gateSettings } from "../audit/subject.js";
import { trustedKeys } from "../audit/trust.js";
import { findManifest } from "../context/manifest.js";
import { allowsSelfApproval } from "../decisions/steps.js";
import { policyAt } from "../delegation/settings.js";
import { targetAt } from "../graph/target.js";
import { exportDrift } from "../memory/drift.js";
import { settingsOf as memorySettings } from "../memory/settings.js";
import { usualExpiry } from "../packs/add.js";
import { acceptedKeys } from "../sync/sync.js";
import { settingsOf as teamSettings } from "../team/settings.js";
import type { Finding } from "./doctor.js";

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
