import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { chromium, firefox } from "playwright-core";
import { afterAll, onTestFinished } from "vitest";
import { serveViewer } from "../../src/viewer/server.js";
import { CLI, startNode } from "../support/scratch.js";

const PROGRAMS = {
  Chromium: process.env.CAIRN_TEST_CHROMIUM ?? "/usr/bin/chromium",
  Firefox: process.env.CAIRN_TEST_FIREFOX ?? "/usr/bin/firefox-esr",
};

/** Tests that need a browser are skipped without one, except where that would hide a gap. */
export const lacks = (browser) =>
  !existsSync(PROGRAMS[browser]) && process.env.CAIRN_TEST_NO_SKIPS === undefined;
export const lacksChromium = lacks("Chromium");

/** No updates, telemetry or background requests. It looks up no names at all. */
const QUIET_FIREFOX = {
  "app.normandy.enabled": false,
  "app.update.disabledForTesting": true,
  "browser.region.network.url": "",
  "browser.safebrowsing.downloads.enabled": false,
  "browser.safebrowsing.malware.enabled": false,
  "browser.safebrowsing.phishing.enabled": false,
  "browser.search.update": false,
  "datareporting.healthreport.uploadEnabled": false,
  "datareporting.policy.dataSubmissionEnabled": false,
  "dom.push.connection.enabled": false,
  "extensions.systemAddon.update.enabled": false,
  "extensions.update.enabled": false,
  "media.gmp-manager.updateEnabled": false,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "network.dns.disabled": true,
  "network.proxy.type": 0,
  "network.trr.mode": 5,
  "toolkit.telemetry.enabled": false,
  "toolkit.telemetry.unified": false,
};

const LAUNCHERS = {
  Chromium: (executablePath) => chromium.launch({ executablePath }),
  // This channel drives an unpatched Firefox through WebDriver BiDi.
  Firefox: (executablePath) =>
    firefox.launch({ executablePath, channel: "moz-firefox", firefoxUserPrefs: QUIET_FIREFOX }),
};

export const HOSTILE =
  '</script><!-- <img src=x onerror="window.hacked=1"><script>window.hacked=1</script> [x](javascript:alert(1)) @everyone #12';

const launched = {};
afterAll(() => Promise.all(Object.values(launched).map(async (browser) => (await browser).close())));

/** `seen` gathers every address that the page asks for, and every error in it. */
export async function visit(url, { browser = "Chromium", ...options } = {}) {
  launched[browser] ??= LAUNCHERS[browser](PROGRAMS[browser]);
  const context = await (await launched[browser]).newContext(options);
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
