import { SYSTEM_HOST } from "../../src/engine/host.js";
import { PACKAGE_ROOT, startNode } from "../support/scratch.js";

/** Runs a module that can import the built package by its name. `ledger` is open on `dir`. */
export function startProgram(dir, source, env = {}) {
  const opening = `import { openLedger } from "cairnlog"; const ledger = await openLedger({ dir: ${JSON.stringify(dir)} });`;
  return startNode(["--input-type=module", "--eval", opening + source], {
    cwd: PACKAGE_ROOT,
    env: { ...process.env, ...env },
  });
}

export const never = () => {
  throw new Error("This must not run.");
};

/** A clock on which a burst of commits never ends, however slow the machine is. */
export const ENDLESS_BURST = { ...SYSTEM_HOST, steadyNow: () => 0, defer: () => () => {} };
