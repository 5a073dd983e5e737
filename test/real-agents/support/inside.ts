// The first process of a session's namespaces. It runs the model and the agent, and its exit kills all that is left.
import { execFileSync, spawn } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { json } from "node:stream/consumers";
import { startModel } from "./model.js";

const { port, steps, command, cwd, env, report } = await json(process.stdin);
execFileSync("ip", ["link", "set", "lo", "up"]);
if (Object.keys(networkInterfaces()).join() !== "lo") throw new Error("There is a network beside loopback.");

/** Of the processes that have ended and were waited for. Linux counts in hundredths of a second. */
function childrenCpuMs(): number {
  const [user, system] = readFileSync("/proc/self/stat", "utf8").split(") ")[1].split(" ").slice(13, 15);
  return (Number(user) + Number(system)) * 10;
}

const finish = (status) => {
  writeFileSync(report, JSON.stringify({ ...exchange, status, cpuMs: childrenCpuMs() }));
  process.exit();
};
const exchange = await startModel(port, steps, () => finish("killed"));
spawn(command[0], command.slice(1), { cwd, env, stdio: ["ignore", "inherit", "inherit"] }).on("exit", finish);
