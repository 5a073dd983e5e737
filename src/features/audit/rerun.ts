// The gate's own runs. They record nothing, so they work on a bundle. The commands never come from the log.

import { cpSync, existsSync, mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import * as Effect from "effect/Effect";
import type { GateCheck } from "../../../projections/audit/gate.js";
import type { NamedCheck } from "../../../projections/evidence/checks.js";
import type { Weakening } from "../../../projections/evidence/events.js";
import { describeOutcome } from "../../../projections/evidence/views.js";
import { isTestPath } from "../../../projections/evidence/weakening/files.js";
import { CairnError } from "../../../projections/kernel/errors.js";
import { distinct } from "../../../projections/kernel/lists.js";
import { firstFew } from "../../../projections/kernel/text.js";
import type { FileChange } from "../../../projections/shared/paths.js";
import { localDisk } from "../../engine/stores/file/disk.js";
import type { CallOptions, OpGen } from "../../operation/context.js";
import { attempt, CurrentCall, op, redactor } from "../../operation/context.js";
import { MODES, pathToText, textToPath } from "../../platform/entries.js";
import { git, splitOnNul } from "../../platform/git.js";
import { objectContent } from "../../platform/revisions.js";
import type { Tree } from "../../platform/tree.js";
import type { Workspace } from "../../platform/workspace.js";
import type { ObservedRun } from "../check/observe.js";
import { observeRun } from "../check/observe.js";
import type { GateSubject } from "./subject.js";

async function requireCheckedOut(here: Workspace, { head, tree }: GateSubject): Promise<void> {
  if ((await here.tree()).fingerprint === tree.fingerprint) return;
  throw new CairnError(
    "INVALID_INPUT",
    `The working tree is not the content of ${head}, so the checks cannot be rerun on it.`,
    "Check that commit out, and keep downloaded files outside the tree or in .gitignore.",
  );
}

/** Standard output is the gate's own. */
export const observeIn = op(function* (
  there: Workspace,
  { command, timeoutSeconds, junit }: Pick<NamedCheck, "command" | "timeoutSeconds" | "junit">,
): OpGen<ObservedRun> {
  const { signal, onOutput } = yield* CurrentCall;
  const call: CallOptions = { signal, onOutput: onOutput && ((chunk) => onOutput(chunk, "stderr")) };
  const request = {
    command,
    cwd: there.root,
    timeoutSeconds,
    junit,
    scope: { paths: undefined, plan: null },
  };
  return yield* Effect.provideService(observeRun(there, request), CurrentCall, call);
});

export const rerun = op(function* (here: Workspace, subject: GateSubject): OpGen<GateCheck[]> {
  yield* attempt(() => requireCheckedOut(here, subject));
  const results: GateCheck[] = [];
  for (const check of subject.checks.filter(({ isRequired }) => isRequired)) {
    const run = yield* observeIn(here, check);
    const hasChanged = run.unsteady.length > 0 || run.after.fingerprint !== subject.tree.fingerprint;
    const passed = run.outcome === "passed" && !hasChanged;
    const detail =
      run.outcome === "passed" && hasChanged
        ? "passed, but the tree changed while it ran"
        : describeOutcome(run);
    results.push({ name: check.name, passed, proof: "rerun", detail, receipt: null });
  }
  return results;
});

/** Runs the checks in a copy of the head that has the base's tests. The working tree is not touched. */
export const failingBaseTests = op(function* (
  here: Workspace,
  subject: GateSubject,
  base: Tree,
): OpGen<Weakening[]> {
  const restored = subject.tree.changesSince(base).filter(({ path }) => isTestPath(path));
  if (restored.every(({ change }) => change === "added")) return [];
  yield* attempt(() => requireCheckedOut(here, subject));
  const copy = mkdtempSync(join(tmpdir(), "cairn-base-tests-"));
  const redacting = yield* redactor;
  const runAll = op(function* (): OpGen<Weakening[]> {
    yield* attempt(() => fill(copy, here.root, subject.tree, base, restored));
    const found: Weakening[] = [];
    for (const check of subject.checks.filter(({ isRequired }) => isRequired)) {
      const run = yield* observeIn(here.at(copy), check);
      if (run.outcome === "passed") continue;
      const tests = distinct(
        run.tests?.tests.filter(({ status }) => status === "failed").map(({ name }) => name) ?? [],
      );
      const files = restored.filter(({ change }) => change !== "added").map(({ path }) => path);
      const named =
        tests.length > 0
          ? `. These no longer pass: ${firstFew(
              tests.map((name) => `"${name}"`),
              20,
            )}`
          : "";
      const detail = `With the base's tests, the check "${check.name}" ${describeOutcome(run)}${named}.`;
      found.push({ kind: "edited", check: check.name, tests, files: tests.length > 0 ? [] : files, detail });
    }
    return redacting.value(found);
  });
  return yield* Effect.ensuring(
    runAll(),
    Effect.sync(() => localDisk.remove(copy)),
  );
});

async function fill(
  copy: string,
  root: string,
  head: Tree,
  base: Tree,
  restored: readonly FileChange[],
): Promise<void> {
  const fromBase = new Set(restored.map(({ path }) => textToPath(path)));
  const placeFor = (path: string): string => {
    const place = join(copy, pathToText(path));
    mkdirSync(dirname(place), { recursive: true });
    return place;
  };
  // A repository of its own, so that git and Cairn do not take it for a part of another.
  await git(copy, ["init", "--quiet"]);
  for (const path of head.entries().keys())
    if (!fromBase.has(path))
      cpSync(join(root, pathToText(path)), placeFor(path), { recursive: true, verbatimSymlinks: true });
  for (const [path, entry] of base.entries()) {
    const [mode, id = ""] = entry.split(" ");
    if (fromBase.has(path) && mode !== MODES.link && mode !== MODES.submodule)
      writeFileSync(placeFor(path), await objectContent(root, id), {
        mode: mode === MODES.executable ? 0o755 : 0o644,
      });
  }
  // Installed dependencies are ignored files, and too large to copy.
  const ignored = splitOnNul(
    await git(root, ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]),
  );
  for (const path of ignored.map((entry) => entry.replace(/\/$/, "")))
    if (!/(?:^|\/)(?:__pycache__|\.cairn)$/.test(path) && !existsSync(placeFor(path)))
      symlinkSync(join(root, pathToText(path)), placeFor(path), "junction");
}
