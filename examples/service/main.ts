// Two replicas refund orders while they are killed at random. This process plays the bank, and counts the refunds.
// Usage: npx tsx examples/service/main.ts POSTGRES_URL [SECONDS]
import { type ChildProcess, spawn } from "node:child_process";
import { randomInt, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";

const [url = "", seconds = "60"] = process.argv.slice(2);
const AT_ONCE = 8;
const open = new Set<string>();
const refunds = new Map<string, number>();
const unknown = new Set<string>();
let isTakingOrders = true;

const bank = createServer(async (request, response) => {
  const order = await text(request).catch(() => "");
  if (refunds.has(order)) {
    if (request.url === "/refund") refunds.set(order, (refunds.get(order) ?? 0) + 1);
    else open.delete(order);
    if (request.url === "/unknown") unknown.add(order);
  }
  while (isTakingOrders && open.size < AT_ONCE) {
    const id = randomUUID();
    open.add(id);
    refunds.set(id, 0);
  }
  await setTimeout(request.url === "/refund" ? 50 : 0);
  response.end(JSON.stringify(request.url === "/open" ? [...open] : "ok"));
}).listen(0, "127.0.0.1");
await once(bank, "listening");

function start(): ChildProcess {
  const program = fileURLToPath(new URL("replica.ts", import.meta.url));
  const address = `http://127.0.0.1:${(bank.address() as AddressInfo).port}`;
  return spawn(process.execPath, ["--import", "tsx", program, url, address], { stdio: "inherit" });
}

const replicas = [start(), start()];
let kills = 0;
await once(bank, "request");
for (const end = Date.now() + Number(seconds) * 1000; Date.now() < end; kills++) {
  await setTimeout(randomInt(1000, 6000));
  // A replica that is still starting has nothing to lose.
  await once(bank, "request");
  const index = randomInt(replicas.length);
  replicas[index]?.kill("SIGKILL");
  replicas[index] = start();
}
isTakingOrders = false;
while (open.size > 0) await setTimeout(100);
for (const replica of replicas) replica.kill("SIGKILL");
bank.close();

const twice = [...refunds.values()].filter((count) => count > 1).length;
const lost = [...refunds].filter(([order, count]) => count === 0 && !unknown.has(order)).length;
console.log(`${refunds.size} orders, ${kills} kills, ${unknown.size} reported as unknown.`);
console.log(`Refunded twice: ${twice}. Lost without a report: ${lost}.`);
