import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** A folder that goes when the process does. The examples then find their ledger there, and nowhere else. */
export function scratchFolder(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "cairn-example-")));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  for (const name of Object.keys(process.env)) if (/^(?:CAIRN|GIT)_/.test(name)) delete process.env[name];
  return folder;
}
