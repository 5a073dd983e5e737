// Durable steps beside DBOS and bare syncs, and what waiting steps cost an append: `node bench/steps.ts`.
import { startPostgres } from "../test/support/postgres.mjs";
import { atLeast, atMost, listed, medians, row, runScript, scratchFolder } from "./measure.ts";

const ROUNDS = 5;
const RUNS = 64;
const WAITING = 300;

function measure(trial: string, count: number, url = ""): () => number {
  return () => JSON.parse(runScript("steps-trial.ts", trial, count, scratchFolder(), url)).figure;
}

function steps(url: string, runs: number, targets: { DBOS: number; bare: number; PostgreSQL: number }): void {
  const rates = medians(ROUNDS, {
    files: measure("steps", runs),
    "two bare syncs": measure("bare", 1),
    DBOS: measure("dbos", runs, url),
    idempotent: measure("idempotent", runs, url),
    "at most once": measure("steps", runs, url),
  });
  const { files, "two bare syncs": bare, DBOS, ...database } = rates;
  const width = runs === 1 ? "one run" : `${runs} runs at once`;
  row(
    `Durable steps in files, ${width}`,
    listed({ Cairn: files, DBOS, "two bare syncs": bare }, "/s"),
    atLeast(files / DBOS, targets.DBOS, "DBOS"),
    atLeast(files / bare, targets.bare, "two bare syncs"),
  );
  row(
    `Durable steps in PostgreSQL, ${width}`,
    listed({ ...database, DBOS }, "/s"),
    atLeast(database.idempotent / DBOS, targets.PostgreSQL, "DBOS"),
  );
}

function waiting(): void {
  const { idle, ...pending } = medians(ROUNDS, {
    idle: measure("approvals", 0),
    approvals: measure("approvals", WAITING),
    waits: measure("waits", WAITING),
  });
  row(
    `An append with ${WAITING} approvals or waits pending, in CPU time`,
    listed({ idle, ...pending }, " µs"),
    ...Object.values(pending).map((time) => atMost(time / idle, 2, "idle")),
  );
}

const server = await startPostgres();
try {
  steps(server.url, 1, { DBOS: 3, bare: 0.6, PostgreSQL: 2 });
  steps(server.url, RUNS, { DBOS: 10, bare: 4, PostgreSQL: 5 });
} finally {
  await server.stop();
}
waiting();
