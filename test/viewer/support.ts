import { once } from "node:events";
import { existsSync } from "node:fs";
import { chromium } from "playwright-core";
import { afterAll, onTestFinished } from "vitest";
import { serveViewer } from "../../src/viewer/server.js";
import { CLI, startNode } from "../support/scratch.js";

const executablePath = process.env.CAIRN_TEST_CHROMIUM ?? "/usr/bin/chromium";

/** Tests that need a browser are skipped without one, except where that would hide a gap. */
export const lacksChromium = !existsSync(executablePath) && process.env.CAIRN_TEST_NO_SKIPS === undefined;

export const HOSTILE =
  '</script><!-- <img src=x onerror="window.hacked=1"><script>window.hacked=1</script> [x](javascript:alert(1)) @everyone #12';

let launching = null;
afterAll(async () => (await launching)?.close());

/** `seen` gathers every address that the page asks for, and every error in it. */
export async function visit(url, options = {}) {
  launching ??= chromium.launch({ executablePath });
  const page = await (await launching).newPage(options);
  onTestFinished(() => page.close());
  page.setDefaultTimeout(20_000);
  const seen = { requests: [], errors: [] };
  page.on("request", (request) => seen.requests.push(request.url()));
  page.on("pageerror", (error) => seen.errors.push(error.message));
  await page.goto(url);
  return { page, seen };
}

/** The server in this process. `ask` gives the body of an answer. */
export async function served(options, port = 0) {
  const server = await serveViewer(options, port, "secret");
  onTestFinished(() => server.close());
  const address = (name, query = {}) =>
    new URL(`/api/${name}?${new URLSearchParams({ ...query, token: "secret" })}`, server.url);
  return { ...server, address, ask: async (name, query?) => (await fetch(address(name, query))).json() };
}

/** The built command. */
export async function viewing(project, ...args) {
  const { child, seen, done } = startNode([CLI, "view", "--json", ...args], { cwd: project.root });
  const stop = () => {
    child.kill();
    return done;
  };
  onTestFinished(stop);
  await Promise.race([once(child.stdout, "data"), done]);
  return { ...JSON.parse(seen.stdout), stop };
}
