// A worker that takes tasks until none is open, each in its own worktree.
// In your own program, import this from "cairnlog".
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import { openLedger } from "../../src/sdk/index.js";

const actor = process.argv[2];
/** Short, so that the demo need not wait long for a dead worker's task. A live one keeps renewing it. */
const lease = 3;
const ledger = await openLedger({ actor });

for (;;) {
  const { task } = await ledger.task.next({ wait: 60, lease, worktree: true });
  if (task === null) break;
  const { id, attempt, unmerged } = task;
  const cwd = task.path as string;
  const git = (...args: string[]): unknown => execFileSync("git", args, { cwd });
  // A renewal that is refused needs no answer here, since the completion will then be refused too.
  const heartbeat = setInterval(() => ledger.task.renew({ id, attempt, lease }).catch(() => {}), lease * 200);

  const file = join(cwd, `${id}.txt`);
  console.log(
    `${actor} ${existsSync(file) ? "takes over the half-done" : "starts"} ${id} (attempt ${attempt})`,
  );
  for (const branch of unmerged) git("merge", "--quiet", "--no-edit", branch);
  appendFileSync(file, `worked on by ${actor}\n`);
  process.send?.(id);
  await once(process, "message");
  git("add", "--all");
  git("commit", "--quiet", "--message", task.title);

  const inWorktree = await openLedger({ actor, cwd });
  await inWorktree.check({ name: "test" });
  await inWorktree.close();
  const { checkout } = await ledger.task.complete({ id, attempt, summary: task.title });
  clearInterval(heartbeat);
  await ledger.message.send({ text: `@lead ${id} is ${checkout?.state}`, room: "build" });
}
await ledger.close();
process.disconnect?.();
