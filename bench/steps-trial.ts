// `steps-trial.ts TRIAL COUNT DIR URL` prints a trial's figure. With a URL, the ledger is in that database.
import * as fs from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { openLedger, type SessionRun } from "../dist/lib/index.js";
import { postgresStore } from "../dist/lib/postgres.js";

type Step = (key: string, action: () => Promise<string>) => Promise<unknown>;
type Run = (program: (step: Step) => Promise<void>) => Promise<unknown>;

const [trial = "", size, dir = "", url] = process.argv.slice(2);
const count = Number(size);
const SECONDS = 2;
const APPENDS = 200;
const RESULT = "x".repeat(200);

const open = (): ReturnType<typeof openLedger> =>
  openLedger({ cwd: dir, ...(url ? { store: postgresStore({ url, ledger: dir }) } : { dir }) });

function cpuMicroseconds(): number {
  const { user, system } = process.cpuUsage();
  return user + system;
}

/** Steps a second, and this process's CPU time for each. The first round warms up. */
async function rateOf(run: Run): Promise<object> {
  const round = async (): Promise<object> => {
    const [began, cpu] = [performance.now(), cpuMicroseconds()];
    let steps = 0;
    const program = async (step: Step): Promise<void> => {
      while (performance.now() - began < SECONDS * 1000) await step(`step ${steps++}`, async () => RESULT);
    };
    await Promise.all(Array.from({ length: count }, () => run(program)));
    return { figure: (1000 * steps) / (performance.now() - began), cpu: (cpuMicroseconds() - cpu) / steps };
  };
  return round().then(round);
}

async function cairn(idempotent: boolean): Promise<object> {
  const ledger = await open();
  return rateOf((program) =>
    ledger.session.run(crypto.randomUUID(), (run) =>
      program((key, action) => run.step(key, action, { idempotent })),
    ),
  );
}

/** The CPU time of an append, with the pause after it in which the waiters wake. */
async function appendWhile(wait: (run: SessionRun) => Promise<unknown>): Promise<object> {
  const ledger = await open();
  for (let index = 0; index < count; index++) void ledger.session.run(`run ${index}`, wait, { lease: 3600 });
  // They are all waiting once the process is idle.
  for (let cpu = -Infinity; cpuMicroseconds() - cpu > 30_000; await setTimeout(1000)) cpu = cpuMicroseconds();
  const round = async (): Promise<object> => {
    const cpu = cpuMicroseconds();
    for (let index = 0; index < APPENDS; index++) {
      await ledger.note({ text: RESULT });
      await setTimeout(10);
    }
    return { figure: (cpuMicroseconds() - cpu) / APPENDS };
  };
  return round().then(round);
}

const TRIALS: Record<string, () => Promise<object>> = {
  steps: () => cairn(false),
  idempotent: () => cairn(true),
  /** A step needs two syncs: one before its function, and one after. */
  bare: () => {
    const file = fs.openSync(join(dir, "bare"), "a");
    const sync = (): void => {
      fs.writeSync(file, RESULT);
      fs.fdatasyncSync(file);
    };
    return rateOf((program) => program(async () => [sync(), sync()]));
  },
  dbos: async () => {
    const { DBOS } = await import("@dbos-inc/dbos-sdk");
    let current: Parameters<Run>[0];
    const workflow = DBOS.registerWorkflow(() => current((name, action) => DBOS.runStep(action, { name })), {
      name: "steps",
    });
    DBOS.setConfig({ name: "bench", systemDatabaseUrl: url, runAdminServer: false, logLevel: "error" });
    await DBOS.launch();
    return rateOf((program) => {
      current = program;
      return workflow();
    });
  },
  approvals: () => appendWhile((run) => run.step("refund", () => 1, { approval: "Refund?" })),
  waits: () => appendWhile((run) => run.waitFor("told", { types: ["note.added"], where: { text: run.id } })),
};

console.log(JSON.stringify(await TRIALS[trial]?.()));
process.exit();
