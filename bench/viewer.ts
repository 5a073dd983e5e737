// The viewer and the reports on a long history, in Chromium.
// Run it with `node bench/viewer.ts [WORK] [ACTIVITY]` on Node 24, after a build. Set BENCH_SEED to repeat a run.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium, type Page } from "playwright-core";
import { openLedger } from "../dist/lib/index.js";
import { listed, row, runScript, scratchFolder } from "./measure.ts";

const CLI = join(import.meta.dirname, "../dist/bin/cairn.cjs");
const [WORK = 100_000, ACTIVITY = 900_000] = process.argv.slice(2).map(Number);
const ROUNDS = 11;

const cwd = scratchFolder();
const options = { cwd, env: { ...process.env, HOME: scratchFolder() }, maxBuffer: 2 ** 30 };
const cairn = (...args: string[]): Buffer =>
  execFileSync(process.execPath, [CLI, ...args], { ...options, stdio: "pipe" });

async function timed(action: () => unknown): Promise<number> {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

async function median(measure: (round: number) => Promise<number>): Promise<number> {
  const results: number[] = [];
  for (let round = 0; round < ROUNDS; round++) results.push(await measure(round));
  return results.sort((one, other) => one - other)[Math.floor(ROUNDS / 2)] as number;
}

function compare(work: string, figures: Record<string, number>): void {
  const [own, ...others] = Object.entries(figures) as [[string, number], ...[string, number][]];
  row(
    work,
    listed(figures, " ms"),
    ...others.slice(-1).map(([name, ms]) => `${(own[1] / ms).toFixed(2)}× ${name}`),
  );
}

/** Until the page has had an answer that `matches`, and has drawn all that it waits for. */
function answered(page: Page, matches: RegExp, action: () => unknown): Promise<number> {
  return timed(async () => {
    await Promise.all([page.waitForResponse(matches), action()]);
    await page.waitForFunction(() => !document.querySelector('[aria-busy="true"]'));
  });
}

async function viewer(page: Page, url: string): Promise<void> {
  const shown = (text: string): Promise<unknown> =>
    page.waitForFunction((wanted) => document.querySelector("main")?.textContent.includes(wanted), text);
  compare("Opening", {
    "the history": await timed(() => page.goto(`${url}#tab=history`).then(() => shown("newest first"))),
    verify: await timed(() => cairn("verify")),
  });
  const list = page.locator(".scroller");
  const spread = (round: number): number => (((round + 1) * 0.618) % 1) * 0.98;
  const jump = (round: number): Promise<unknown> =>
    list.evaluate((element, share) => element.scrollTo(0, element.scrollHeight * share), spread(round));
  compare("History", {
    "a jump of the scroll bar": await median((round) => answered(page, /history\?.*end=/, () => jump(round))),
  });

  await answered(page, /now\?/, () => page.getByRole("tab", { name: "Now" }).click());
  const ledger = await openLedger({ cwd });
  const append = async (round: number): Promise<number> => {
    await ledger.note({ text: `Round ${round}.` });
    return timed(() => shown(`Round ${round}.`));
  };
  compare("Live", { "from an append to the screen": await median(append) });
  await ledger.close();

  const slide = (share: number): Promise<number> =>
    answered(page, /now\?at=/, () => page.getByLabel("Time").fill(String(Math.ceil(WORK * share))));
  const first = await slide(0.99);
  const step = await median((round) => slide(spread(round)));
  await slide(0.5);
  await page.waitForTimeout(300);
  const at = new URLSearchParams(new URL(page.url()).hash.slice(1)).get("at") as string;
  compare("The slider", {
    "a move": step,
    "the first move": first,
    "status --at": await timed(() => cairn("status", "--at", at)),
  });
}

async function reports(page: Page): Promise<void> {
  const file = join(scratchFolder(), "report.html");
  compare("The summary", {
    report: await timed(() => cairn("report")),
    status: await timed(() => cairn("status")),
  });
  compare("The auditor's page", {
    writing: await timed(() => fs.writeFileSync(file, cairn("report", "--format", "html"))),
    verifying: await timed(() =>
      page.goto(pathToFileURL(file).href).then(() => page.locator(".banner.good").waitFor()),
    ),
    "audit export": await timed(() => cairn("audit", "export", `${file}.cairn`)),
  });
  row("Its size", `${(fs.statSync(file).size / 2 ** 20).toFixed(1)} MiB`);
}

runScript("history.ts", cwd, WORK, ACTIVITY);
cairn("status");
const browser = await chromium.launch({
  executablePath: process.env.CAIRN_TEST_CHROMIUM ?? "/usr/bin/chromium",
});
const server = spawn(process.execPath, [CLI, "view", "--json"], {
  ...options,
  stdio: ["ignore", "pipe", "inherit"],
});
try {
  const { url } = JSON.parse(String((await once(server.stdout, "data"))[0]));
  const page = await browser.newPage();
  page.setDefaultTimeout(300_000);
  await viewer(page, url);
  row(
    "The server's memory",
    `${Math.round(Number(execFileSync("ps", ["-o", "rss=", "-p", `${server.pid}`])) / 1024)} MiB`,
  );
  await reports(page);
} finally {
  server.kill();
  await browser.close();
}
