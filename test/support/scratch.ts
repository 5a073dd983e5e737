import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export const PACKAGE_ROOT = join(import.meta.dirname, "../..");
export const CLI = join(PACKAGE_ROOT, "dist/bin/cairn.cjs");

export const scratchFolder = () => mkdtempSync(join(process.env.CAIRN_TEST_ROOT, "case-"));

export const filesUnder = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));

export const everythingUnder = (folder) =>
  filesUnder(folder)
    .map((file) => readFileSync(file, "utf8"))
    .join("\n");

/** Every object that sync has fetched into a ledger's cache, unpacked. */
export function fetchedObjects(ledger) {
  const cache = join(ledger, "cache");
  const folders = (existsSync(cache) ? readdirSync(cache) : []).map((name) => join(cache, name, "objects"));
  const reader = new Project();
  reader.git("init", "-q", "--bare");
  const unpack = (GIT_OBJECT_DIRECTORY) =>
    execFileSync("git", ["cat-file", "--batch", "--batch-all-objects"], {
      cwd: reader.root,
      env: { ...process.env, GIT_OBJECT_DIRECTORY },
      maxBuffer: 1e9,
    });
  return folders.filter(existsSync).map(unpack).join("");
}

export const chainFile = (ledger) => join(ledger, "work", readdirSync(join(ledger, "work"))[0]);

export const startNode = (args, options) => start(process.execPath, args, options);

/** Starts a process and collects what it prints. */
export function start(program, args, options = {}) {
  const child = spawn(program, args, options);
  const seen = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) {
    child[stream].on("data", (chunk) => {
      seen[stream] += chunk;
    });
  }
  return { child, seen, done: once(child, "close").then(([status]) => ({ status, ...seen })) };
}

/** A folder to work in, driven as a user would drive it. */
export class Project {
  constructor(readonly root = scratchFolder()) {}

  static repository(files = { "README.md": "hello\n" }) {
    const project = new Project().write(files);
    project.git("init", "-qb", "main");
    return project.commitAll();
  }

  get ledger() {
    return join(this.root, ".git/cairn");
  }

  at(path) {
    return new Project(join(this.root, path));
  }

  write(files) {
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(this.root, path)), { recursive: true });
      const isRaw = typeof content === "string" || Buffer.isBuffer(content);
      writeFileSync(join(this.root, path), isRaw ? content : JSON.stringify(content));
    }
    return this;
  }

  git(...args) {
    return execFileSync("git", args, { cwd: this.root, encoding: "utf8", stdio: "pipe", maxBuffer: 1e9 });
  }

  commitAll() {
    this.git("add", "-A");
    this.git("commit", "-qm", "change", "--allow-empty");
    return this;
  }

  worktree(branch) {
    const path = join(scratchFolder(), branch);
    this.git("worktree", "add", "-qb", branch, path);
    return new Project(path);
  }

  run(args, options = {}) {
    return spawnSync(process.execPath, [CLI, ...args], {
      cwd: this.root,
      encoding: "utf8",
      maxBuffer: 1e9,
      ...options,
    });
  }

  cairn(...args) {
    return this.run(args);
  }

  /** Standard output, of a command that must succeed. */
  ok(...args) {
    const { status, stdout, stderr } = this.run(args);
    if (status !== 0) throw new Error(`cairn ${args.join(" ")} exited ${status}: ${stderr}`);
    return stdout;
  }

  json(...args) {
    return JSON.parse(this.run(["--json", ...args]).stdout);
  }

  start(plan) {
    const { stdout } = this.run(["start", "--json", "--goal", "Ship it", "--plan", "-"], {
      input: JSON.stringify(plan),
    });
    return JSON.parse(stdout).workflow.id;
  }
}

/** A check that passes while `verdict.txt` says so. */
export const SWITCHABLE_CHECK = {
  "verdict.txt": "pass",
  "check.cjs": `const verdict = require("fs").readFileSync("verdict.txt", "utf8");
    console.log("the verdict is " + verdict); process.exit(verdict === "pass" ? 0 : 1);`,
  "cairn.json": { checks: { test: ["node", "check.cjs"] } },
};
