// A team's ledger gains a chain for each CI job. `chains.ts` times daily commands on 1, 20 and 2,000 of them.
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { openLedger } from "../dist/lib/index.js";
import { atMost, listed, medians, row, scratchFolder } from "./measure.ts";
import { CLI, NODES, repositoryWithHistory, timing, versionOf } from "./processes.ts";

process.env.XDG_CONFIG_HOME = scratchFolder();

async function repositoryWith(chains: number): Promise<string> {
  const [cwd, remote] = [repositoryWithHistory(100, 0), scratchFolder()];
  for (let count = 1; count < chains; count++) {
    const dir = scratchFolder();
    const job = await openLedger({ dir, actor: "ci" });
    await job.append([{ type: "note.added", data: { text: `Job ${count} passed` } }]);
    await job.close();
    const filter = (path: string): boolean => !/[\\/](?:clone|host)$/.test(path);
    fs.cpSync(dir, join(cwd, ".git/cairn"), { recursive: true, filter });
  }
  execFileSync("git", ["init", "-q", "--bare", remote]);
  execFileSync("git", ["remote", "add", "origin", remote], { cwd });
  execFileSync(process.execPath, [CLI, "sync"], { cwd });
  return cwd;
}

const [one, few, many] = [await repositoryWith(1), await repositoryWith(20), await repositoryWith(2000)];
const node = NODES.at(-1) as string;
const hook = (name: string) => (cwd: string) => {
  const payload = {
    session_id: "s",
    cwd,
    hook_event_name: name,
    tool_name: "Bash",
    tool_input: { command: "ls" },
  };
  return timing(node, cwd, [CLI, "hook", "claude"], JSON.stringify(payload));
};
const WORK = {
  "`status`": (cwd: string) => timing(node, cwd, [CLI, "status"]),
  "A hook before a command": hook("PreToolUse"),
  "A hook after a command": hook("PostToolUse"),
  "A hook at a start": hook("SessionStart"),
};
for (const [work, timed] of Object.entries(WORK)) {
  const times = medians(15, { "one chain": timed(one), "2,000": timed(many) });
  row(
    `${work} at 2,000 chains, Node ${versionOf(node)}`,
    listed(times, " ms"),
    atMost(times["2,000"] / times["one chain"], 2, "one chain"),
  );
}
const times = medians(7, {
  "20 chains": timing(node, few, [CLI, "sync"]),
  "2,000": timing(node, many, [CLI, "sync"]),
});
row(
  "A sync with nothing to do",
  listed(times, " ms"),
  atMost(times["2,000"] / times["20 chains"], 5, "20 chains"),
);
