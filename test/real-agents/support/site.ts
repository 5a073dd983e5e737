// A project and a home in which real agents run. An agent gets the copy that this folder pins, an environment that is
// built from nothing, and a network with only loopback, so it can reach nothing but the scripted model.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { CLI, Project, start } from "../../support/scratch.js";
import { type Agent, PORT, PROGRAMS } from "./agents.js";
import type { Exchange, Step } from "./model.js";

const NAMESPACES = [
  ...(process.getuid?.() === 0 ? [] : ["--map-root-user"]),
  ...["--net", "--pid", "--mount-proc", "--kill-child"],
];
const SYSTEM_PATH = "/usr/bin:/bin:/usr/sbin:/sbin";
/** Codex lets its sandbox write to /tmp, which would hide faults. */
const SITES = "/var/tmp/cairn-agents-";
const TIMEOUT_MS = 240_000;

export const lacksPrograms = !existsSync(PROGRAMS) && process.env.CAIRN_TEST_NO_SKIPS === undefined;
export const lacksAgents =
  lacksPrograms ||
  (process.env.CAIRN_TEST_NO_SKIPS === undefined &&
    spawnSync("unshare", [...NAMESPACES, "ip", "link", "set", "lo", "up"], { env: { PATH: SYSTEM_PATH } })
      .status !== 0);

interface SessionOptions {
  readonly project?: Project;
  readonly resumes?: boolean;
  readonly args?: readonly string[];
  readonly timeoutMs?: number;
}

export class Site {
  readonly folder = realpathSync(mkdtempSync(SITES));
  readonly home = new Project(join(this.folder, "home"));
  readonly project = new Project(join(this.home.root, "project"));
  readonly bin = join(this.folder, "bin");
  readonly env = {
    HOME: this.home.root,
    PATH: `${this.bin}:${SYSTEM_PATH}`,
    LANG: "C.UTF-8",
    SHELL: "/bin/bash",
  };

  /** Commits the files, and what `cairn install` adds for the agents. */
  constructor(files: object, agents: readonly Agent[]) {
    mkdirSync(this.bin);
    symlinkSync(CLI, join(this.bin, "cairn"));
    symlinkSync(process.execPath, join(this.bin, "node"));
    symlinkSync(join(dirname(process.execPath), "npm"), join(this.bin, "npm"));
    // Codex runs commands in a login shell.
    this.home.write({
      ".profile": `export PATH=${this.env.PATH}\n`,
      ".npmrc": "offline=true\nupdate-notifier=false\n",
    });
    this.project.write(files).git("init", "-qb", "main");
    this.project.git("config", "user.name", "test");
    this.project.git("config", "user.email", "test@example.com");
    if (agents.length > 0) this.install(this.project, agents);
    this.project.commitAll();
  }

  install(project: Project, agents: readonly Agent[]): string {
    const names = agents.map(({ name, target = name }) => target);
    const { status, stdout, stderr } = project.run(["install", ...names], { env: this.env });
    if (status !== 0) throw new Error(stderr);
    return stdout;
  }

  worktree(branch: string): Project {
    this.project.git("worktree", "add", "-qb", branch, join(this.folder, branch));
    return new Project(join(this.folder, branch));
  }

  /** Throws unless the agent took every step, and ended well or was killed by one. */
  async session(agent: Agent, prompt: string, steps: readonly Step[], options: SessionOptions = {}) {
    const { project = this.project, resumes = false, args = [], timeoutMs = TIMEOUT_MS } = options;
    this.home.write(agent.home([...new Set([this.project.root, project.root])]));
    const report = join(mkdtempSync(join(this.folder, "session-")), "report.json");
    const inside = [
      "--import",
      createRequire(import.meta.url).resolve("tsx"),
      join(import.meta.dirname, "inside.ts"),
    ];
    const { child, done } = start("unshare", [...NAMESPACES, process.execPath, ...inside], {
      env: { PATH: SYSTEM_PATH },
      timeout: timeoutMs,
      killSignal: "SIGKILL",
    });
    const command = [join(PROGRAMS, agent.name), ...agent.args(prompt, resumes), ...args];
    const env = { ...this.env, ...agent.env, PWD: project.root };
    child.stdin.end(JSON.stringify({ port: PORT, steps, command, cwd: project.root, env, report }));
    const { stdout, stderr } = await done;
    const ended: Exchange & { status: unknown; cpuMs: number } =
      existsSync(report) && JSON.parse(readFileSync(report, "utf8"));
    if ([0, "killed"].includes(ended.status) && ended.left.length === 0)
      return { ...ended, shown: stdout + stderr };
    throw new Error(
      `${agent.name} ended with ${ended.status}, before ${JSON.stringify(ended.left?.[0])}:\n${stdout}${stderr}`,
    );
  }

  /** Both logs, or their events of one type. */
  events(type = "") {
    const { events } = this.project.json("log", "--all", "--limit", "10000");
    return events.filter((event) => event.type.startsWith(type));
  }

  remove(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }
}
