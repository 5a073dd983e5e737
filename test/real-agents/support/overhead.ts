// `tsx overhead.ts [AGENT [ROUNDS]]` prints, as JSON, what Cairn adds to a real agent's session of 100 tool calls.
// CPU time is that of the agent and of every process that it waited for. It needs a build.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { AGENTS, type Agent } from "./agents.js";
import { Site } from "./site.js";

const CALLS = 100;
const TIMEOUT_MS = 30 * 60_000;
const FILES = { "cairn.json": { checks: { test: "node --version" } } };

const median = (values) => values.toSorted((one, other) => one - other)[Math.floor(values.length / 2)];

/** Half of the calls are commands, of which five are the check, and half write a file. Each has two hooks. */
async function timeSession(agent: Agent, hasCairn: boolean) {
  const site = new Site(FILES, hasCairn ? [agent] : []);
  const steps = Array.from({ length: CALLS }, (_, index) =>
    index % 2 === 0
      ? agent.write(join(site.project.root, `file${index}.txt`), "text\n")
      : agent.shell(index % 20 === 19 ? "node --version" : `echo ${index}`),
  );
  try {
    const began = performance.now();
    const { cpuMs } = await site.session(agent, "Work.", [...steps, { text: "Done." }], {
      timeoutMs: TIMEOUT_MS,
    });
    const wallMs = Math.round(performance.now() - began);
    const recorded = site.events("agent.tool_called").length;
    if (recorded !== (hasCairn ? CALLS : 0)) throw new Error(`${recorded} calls were recorded.`);
    return { cpuMs, wallMs };
  } finally {
    site.remove();
  }
}

export async function overhead(name = "claude", rounds = 3) {
  const agent = AGENTS.find((known) => known.name === name);
  if (agent === undefined) throw new Error(`Name one of: ${AGENTS.map((known) => known.name).join(", ")}.`);
  const [alone, withCairn] = [[], []];
  for (let round = 0; round < rounds; round++) {
    alone.push(await timeSession(agent, false));
    withCairn.push(await timeSession(agent, true));
  }
  const typical = (runs) => ({
    cpuMs: median(runs.map(({ cpuMs }) => cpuMs)),
    wallMs: median(runs.map(({ wallMs }) => wallMs)),
  });
  return { agent: name, calls: CALLS, rounds, alone: typical(alone), withCairn: typical(withCairn) };
}

if (import.meta.url === pathToFileURL(process.argv[1]).href)
  console.log(JSON.stringify(await overhead(process.argv[2], Number(process.argv[3] ?? 3))));
