// Three processes finish a graph of tasks in worktrees, and one is killed. Run it with `npx tsx examples/team/main.ts`.
import { execFileSync, fork } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { openLedger } from "../../src/sdk/index.js";
import { scratchFolder } from "../scratch.js";

const GRAPH = { lexer: [], types: [], docs: [], parser: ["lexer", "types"], release: ["parser", "docs"] };

const cwd = join(scratchFolder(), "project");
const git = (...args: string[]): unknown => execFileSync("git", args, { cwd });
mkdirSync(cwd);
writeFileSync(join(cwd, "cairn.json"), JSON.stringify({ checks: { test: "git diff --check HEAD~" } }));
git("init", "--quiet");
git("config", "user.name", "example");
git("config", "user.email", "example@example.com");
git("add", "--all");
git("commit", "--quiet", "--message", "Begin");

const ledger = await openLedger({ cwd, actor: "lead" });
for (const [id, dependsOn] of Object.entries(GRAPH))
  await ledger.task.add({ id, title: `Write the ${id}`, dependsOn });

let victim: string | undefined;
const workers = ["worker-1", "worker-2", "worker-3"].map(async (name) => {
  const worker = fork(join(import.meta.dirname, "worker.ts"), [name], { cwd });
  worker.on("message", (task) => {
    if (task !== "lexer" || victim !== undefined) return worker.send("go on");
    victim = name;
    console.log(`${name} is killed, with uncommitted work on ${task}`);
    return worker.kill("SIGKILL");
  });
  const [status] = await once(worker, "exit");
  if (status) throw new Error(`${name} exited with ${status}.`);
});
await Promise.all(workers);

console.log("\nThe lead's inbox:");
for (const { from, text } of (await ledger.message.read()).messages) console.log(`  ${from}: ${text}`);
for (const { branch, state } of (await ledger.task.worktrees()).worktrees)
  if (state === "ready") git("merge", "--quiet", "--no-edit", branch as string);
const { worktrees } = await ledger.sweep({ apply: true });

console.log("\nThe board:");
for (const { id, status, owner, attempt, completion } of (await ledger.task.list()).tasks)
  console.log(`  ${id}: ${status} by ${owner} at attempt ${attempt}, ${completion?.verdict}`);
console.log(
  `\nMerged: ${readdirSync(cwd)
    .filter((name) => name.endsWith(".txt"))
    .join(", ")}`,
);
console.log(`lexer.txt: ${readFileSync(join(cwd, "lexer.txt"), "utf8").trim().replace("\n", ", then ")}`);
console.log(`Swept ${worktrees.filter(({ keptBecause }) => keptBecause === null).length} worktrees.`);
await ledger.close();
