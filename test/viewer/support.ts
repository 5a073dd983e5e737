import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { chromium } from "playwright-core";
import { afterAll, onTestFinished } from "vitest";
import { serveViewer } from "../../src/viewer/server.js";
import { CLI, startNode } from "../support/scratch.js";

const executablePath = process.env.CAIRN_TEST_CHROMIUM ?? "/usr/bin/chromium";

/** Tests that need a browser are skipped without one, except where that would hide a gap. */
export const lacksProgram = (path) => !existsSync(path) && process.env.CAIRN_TEST_NO_SKIPS === undefined;
export const lacksChromium = lacksProgram(executablePath);

export const HOSTILE =
  '</script><!-- <img src=x onerror="window.hacked=1"><script>window.hacked=1</script> [x](javascript:alert(1)) @everyone #12';

let launching = null;
afterAll(async () => (await launching)?.close());

/** `seen` gathers every address that the page asks for, and every error in it. */
export async function visit(url, options = {}) {
  launching ??= chromium.launch({ executablePath });
  const context = await (await launching).newContext(options);
  onTestFinished(() => context.close());
  context.setDefaultTimeout(20_000);
  const page = await context.newPage();
  const seen = { requests: [], errors: [] };
  page.on("request", (request) => seen.requests.push(request.url()));
  page.on("pageerror", (error) => seen.errors.push(error.message));
  await page.goto(url);
  return { page, seen };
}

export const region = (page, name) => page.getByRole("region", { name, exact: true });
export const shows = (within, text) => within.getByText(text).first().waitFor();
export const tab = (page, name) => page.getByRole("tab", { name }).click();

/** The server in this process. `ask` gives the body of an answer. */
export async function served(options, port = 0, token = "secret") {
  const server = await serveViewer(options, port, token);
  onTestFinished(() => server.close());
  const address = (name, query = {}) =>
    new URL(`/api/${name}?${new URLSearchParams({ ...query, token })}`, server.url);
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

/** Runs a command from the page in a shell, as a person would. */
export function typed(command, cwd, env = {}) {
  const script = `cairn() { "${process.execPath}" "${CLI}" "$@"; }\n${command}`;
  const options = { cwd, encoding: "utf8", env: { ...process.env, CAIRN_ACTOR: "person", ...env } };
  const { status, stderr } = spawnSync("sh", ["-c", script], options);
  return { command, status, stderr };
}
