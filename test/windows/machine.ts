// Windows' own Node: this process's on Windows, and elsewhere the one in CAIRN_TEST_WINDOWS_NODE, under Wine.
import { spawnSync } from "node:child_process";
import { closeSync, existsSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { describe, inject, test } from "vitest";
import { CLI, PACKAGE_ROOT, Project, scratchFolder } from "../support/scratch.js";

export const IS_NATIVE = process.platform === "win32";
const wine = inject("wine");

/** Skips where there is no Windows, or fails if nothing may be skipped. */
export function onWindows(name, tests) {
  if (IS_NATIVE || wine) return describe(name, tests);
  return test.skipIf(!process.env.CAIRN_TEST_NO_SKIPS)(name, () => {
    throw new Error("This needs Wine, and CAIRN_TEST_WINDOWS_NODE: see docs/platforms.md.");
  });
}

export const windowsPath = (path) => (IS_NATIVE ? path : `Z:${path.replaceAll("/", "\\")}`);

/** Under Wine, Node's standard streams must be files. `path` goes before the system's. */
export function node(args, { cwd, input = "", path = [], env = {} } = {}) {
  const folder = scratchFolder();
  const files = ["in", "out", "err"].map((name) => join(folder, name));
  writeFileSync(files[0], input);
  const stdio = files.map((file, index) => openSync(file, index === 0 ? "r" : "w"));
  const folders = [...path, ...(IS_NATIVE ? [] : wine.path)].map(windowsPath);
  const system = IS_NATIVE
    ? { PATH: [...folders, process.env.PATH].join(";") }
    : { ...wine.env, WINEPATH: folders.join(";") };
  const [program, ...before] = IS_NATIVE ? [process.execPath] : ["wine", wine.node];
  const options = { cwd, stdio, env: { ...process.env, ...system, ...env }, timeout: 60_000 };
  const { status } = spawnSync(program, [...before, ...args], options);
  for (const descriptor of stdio) closeSync(descriptor);
  return { status, stdout: readFileSync(files[1], "utf8"), stderr: readFileSync(files[2], "utf8") };
}

/** A script with the source that it imports, for what the package does not export. */
export function bundled(contents) {
  const { outputFiles } = buildSync({
    stdin: { contents, resolveDir: PACKAGE_ROOT },
    ...{ bundle: true, write: false, platform: "node", format: "cjs" },
    external: ["ts-morph", "pg"],
    logLevel: "error",
  });
  return outputFiles[0].text;
}

/** A project whose commands run on Windows. Its path has a space and a letter outside ASCII. */
export class WindowsProject extends Project {
  path = [];

  constructor(files = {}) {
    super(join(scratchFolder(), "Zoë's app"));
    this.write({ "cairn.json": {}, ...files });
  }

  get ledger() {
    return join(this.root, ".cairn");
  }

  run(args, options = {}) {
    return node([windowsPath(CLI), ...args], { cwd: this.root, path: this.path, ...options });
  }

  has(path) {
    return existsSync(join(this.root, path));
  }
}
