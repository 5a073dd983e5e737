// `node bench/agents.ts [hooks] [import]`: cold hooks with 1M events stored, and the import of a 2 GB transcript.
import { execFileSync, spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { atMost, listed, medians, row, runScript, scratchFolder } from "./measure.ts";

const CLI = join(import.meta.dirname, "../dist/bin/cairn.cjs");
const NODES = [process.execPath, process.env.BENCH_OTHER_NODE ?? []].flat();
const ROUNDS = 41;
// Extra certificates are loaded at every start, and would flatter the ratios.
const { NODE_EXTRA_CA_CERTS: _, ...env } = process.env;

function timed(node: string, args: readonly string[], cwd: string, input = ""): number {
  const began = performance.now();
  const { status, stderr } = spawnSync(node, args, { cwd, env, input, encoding: "utf8" });
  if (status !== 0 || stderr !== "") throw new Error(`${args.join(" ")} exited ${status}: ${stderr}`);
  return performance.now() - began;
}

function transcript(cwd: string, calls: number, outputBytes: number): string {
  const path = join(scratchFolder(), "session.jsonl");
  runScript("transcript.ts", path, cwd, calls, outputBytes);
  return path;
}

function hooks(): void {
  const cwd = scratchFolder();
  runScript("history.ts", cwd, 100_000, 0);
  // A call is two events, with its tokens.
  timed(process.execPath, [CLI, "import", "claude", transcript(cwd, 440_000, 10)], cwd);
  let count = 0;
  const shell = { tool_name: "Bash", tool_input: { command: "npm test" }, tool_response: { stdout: "ok" } };
  const edit = { tool_name: "Edit", tool_input: { file_path: join(cwd, "src/1.ts") } };
  const events = {
    "after a command": { hook_event_name: "PostToolUse", ...shell },
    "after an edit": { hook_event_name: "PostToolUse", ...edit },
    "before a command": { hook_event_name: "PreToolUse", ...shell },
    "before an edit": { hook_event_name: "PreToolUse", ...edit },
    "a prompt": { hook_event_name: "UserPromptSubmit", prompt: "Go on" },
    "a stop": { hook_event_name: "Stop", last_assistant_message: "Done" },
    "a start, with the brief": { hook_event_name: "SessionStart", source: "compact" },
  };
  for (const node of NODES) {
    const hook = (fields: object) => (): number => {
      const ids = { session_id: "bench", tool_use_id: `toolu_${++count}`, prompt_id: `prompt_${count}` };
      return timed(node, [CLI, "hook", "claude"], cwd, JSON.stringify({ cwd, ...ids, ...fields }));
    };
    const { bare, ...times } = medians<string>(ROUNDS, {
      bare: () => timed(node, ["-e", "0"], cwd),
      ...Object.fromEntries(Object.entries(events).map(([name, fields]) => [name, hook(fields)])),
    });
    const version = execFileSync(node, ["--version"], { encoding: "utf8" }).trim();
    for (const [name, time] of Object.entries(times)) {
      const figures = listed({ "`node -e 0`": bare as number, "1M events": time }, " ms");
      const target = name.includes("brief") ? 4 : 2.5;
      row(
        `\`cairn hook\`, ${name}, Node ${version}`,
        figures,
        atMost(time / (bare as number), target, "Node"),
      );
    }
  }
}

/** The floor is a script that only parses each line. */
function importing(): void {
  const peak = 'data:text/javascript,process.on("exit",()=>console.log(process.resourceUsage().maxRSS))';
  const parse = `require("readline").createInterface(fs.createReadStream(process.argv[1])).on("line", JSON.parse)`;
  for (const calls of [20_000, 200_000]) {
    const cwd = scratchFolder();
    const path = transcript(cwd, calls, 9200);
    const args = [CLI, "import", "claude", path];
    const began = performance.now();
    const output = execFileSync(process.execPath, ["--import", peak, ...args], {
      cwd,
      env,
      encoding: "utf8",
    });
    const first = performance.now() - began;
    const times = {
      first,
      again: timed(process.execPath, args, cwd),
      parsing: timed(process.execPath, ["-e", parse, path], cwd),
    };
    const memory = listed({ peak: Number(output.trim().split("\n").at(-1)) / 1024 }, " MB");
    const size = `${Math.round(fs.statSync(path).size / 1e6)} MB, ${calls} calls`;
    row(
      `\`cairn import\`, ${size}`,
      `${listed(times, " ms")}; ${memory}`,
      `${(first / times.parsing).toFixed(2)}× parsing`,
    );
    fs.rmSync(path);
  }
}

const ROWS: Record<string, () => void> = { hooks, import: importing };
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(ROWS)) ROWS[name]?.();
