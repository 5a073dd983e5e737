// A worker that takes tasks until none is open, each in its own worktree.
// In your own program, import these from "cairnlog".
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import { CairnError, openLedger, type Task } from "../../src/sdk/index.js";

const actor = process.argv[2];
/** Short, so that the demo need not wait long for a dead worker's task. A live one keeps renewing it. */
const lease = 4;

async function work({ id, title, attempt }: Task, cwd: string, unmerged: readonly string[]): Promise<void> {
  const git = (...args: string[]): unknown => execFileSync("git", args, { cwd });
  const file = join(cwd, `${id}.txt`);
  console.log(
    `${actor} ${existsSync(file) ? "takes over the half-done" : "starts"} ${id} (attempt ${attempt})`,
  );
  for (const branch of unmerged) git("merge", "--quiet", "--no-edit", branch);
  appendFileSync(file, `worked on by ${actor}\n`);
  // This is where the demo may kill it.
  process.send?.(id);
  await once(process, "message");
  git("add", "--all");
  git("commit", "--quiet", "--message", title);

  const inWorktree = await openLedger({ actor, cwd });
  await inWorktree.check({ name: "test" });
  await inWorktree.close();
}

const ledger = await openLedger({ actor });
for (;;) {
  const { task } = await ledger.task.next({ wait: 60, lease, worktree: true });
  if (task === null) break;
  const { id, attempt } = task;
  // A renewal that is refused needs no answer here, since the completion will then be refused too.
  const heartbeat = setInterval(() => ledger.task.renew({ id, attempt, lease }).catch(() => {}), lease * 100);
  try {
    await work(task, task.path as string, task.unmerged);
    const { checkout } = await ledger.task.complete({ id, attempt, summary: task.title });
    await ledger.message.send({ text: `@lead ${id} is ${checkout?.state}`, room: "build" });
  } catch (error) {
    if (!(error instanceof CairnError && error.code === "LEASE_EXPIRED")) throw error;
    console.log(`${actor} was too slow, and leaves ${id} to the next`);
  } finally {
    clearInterval(heartbeat);
  }
}
await ledger.close();
process.disconnect?.();
