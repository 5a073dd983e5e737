import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { openLedger } from "../../src/sdk/index.js";
import { CLI, PACKAGE_ROOT, scratchFolder } from "../support/scratch.js";

/** Calls a hook as its agent would, and returns what it answered. */
export function hook(project, agent, payload, options = {}) {
  const input = JSON.stringify({ session_id: "s1", cwd: project.root, ...payload });
  const { status, stdout, stderr } = project.run(["hook", agent], { input, ...options });
  if (status !== 0 || stderr !== "") throw new Error(`The hook exited ${status}: ${stderr}`);
  return JSON.parse(stdout);
}

export async function withLedger(project, use) {
  const ledger = await openLedger({ cwd: project.root });
  try {
    return await use(ledger);
  } finally {
    await ledger.close();
  }
}

/** The activity log, or the events in it of one type, without its prefix. */
export const recorded = (project, type = "") =>
  withLedger(project, async (ledger) =>
    (await ledger.log({ all: true })).events.filter((event) => event.type.startsWith(`agent.${type}`)),
  );

export const jsonLines = (lines) => lines.map((line) => `${JSON.stringify(line)}\n`).join("");

/** Every file's bytes and every folder, outside `.git`. */
export const snapshot = (root) =>
  Object.fromEntries(
    readdirSync(root, { recursive: true, withFileTypes: true })
      .map((entry) => [relative(root, join(entry.parentPath, entry.name)), entry])
      .filter(([path]) => !/^\.git(?:\/|$)/.test(path))
      .map(([path, entry]) => [path, entry.isFile() ? readFileSync(join(root, path), "latin1") : null]),
  );

/** A folder for the path that has Node, git and a shell, and Cairn only if asked. */
export function environment({ hasCairn }) {
  const bin = join(scratchFolder(), "global bin");
  mkdirSync(bin);
  symlinkSync(process.execPath, join(bin, "node"));
  if (hasCairn) symlinkSync(CLI, join(bin, "cairn"));
  const git = dirname(spawnSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).stdout.trim());
  return { ...process.env, HOME: scratchFolder(), PATH: [bin, git, "/bin"].join(":") };
}

/** Lays the package out as npm does. */
export function installLocally({ root }) {
  mkdirSync(join(root, "node_modules/.bin"), { recursive: true });
  mkdirSync(join(root, "node_modules/cairnlog"));
  symlinkSync(join(PACKAGE_ROOT, "dist"), join(root, "node_modules/cairnlog/dist"));
  symlinkSync("../cairnlog/dist/bin/cairn.cjs", join(root, "node_modules/.bin/cairn"));
}
