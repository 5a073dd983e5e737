// Drives an unpatched Firefox through WebDriver BiDi. Playwright sends it commands that the ESR does not have.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { WebSocket } from "undici";
import { scratchFolder } from "../support/scratch.js";
import { lacksProgram } from "./support.js";

const program = process.env.CAIRN_TEST_FIREFOX ?? "/usr/bin/firefox-esr";
export const lacksFirefox = lacksProgram(program);

/** No updates, telemetry or background requests. It looks up no names at all. */
const PREFERENCES = {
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

/** `errors` gathers what the pages throw. */
export async function startFirefox() {
  const profile = scratchFolder();
  const lines = Object.entries(PREFERENCES).map(
    (entry) => `user_pref(${JSON.stringify(entry).slice(1, -1)});`,
  );
  writeFileSync(join(profile, "user.js"), lines.join("\n"));
  const flags = [
    "--headless",
    "--no-remote",
    "--profile",
    profile,
    "--remote-debugging-port",
    "0",
    "about:blank",
  ];
  const env = { ...process.env, MOZ_CRASHREPORTER_DISABLE: "1", MOZ_DISABLE_AUTO_SAFE_MODE: "1" };
  const child = spawn(program, flags, { env, stdio: ["ignore", "ignore", "pipe"] });
  const exited = once(child, "exit");
  const address = await new Promise((resolve, reject) => {
    let said = "";
    exited.then(() => reject(new Error(said)), reject);
    child.stderr.on("data", (chunk) => {
      said += chunk;
      const found = /listening on (ws:\S+)\n/.exec(said);
      if (found) resolve(found[1]);
    });
  });

  const socket = new WebSocket(`${address}/session`);
  await once(socket, "open");
  const [waiting, errors] = [[], []];
  socket.onmessage = ({ data }) => {
    const { id, type, result, message, params } = JSON.parse(data);
    if (type === "success") waiting[id].resolve(result);
    else if (type === "error") waiting[id].reject(new Error(message));
    else if (params.type === "javascript" && params.level === "error") errors.push(params.text);
  };
  const send = (method, params) =>
    new Promise((resolve, reject) => {
      socket.send(JSON.stringify({ id: waiting.push({ resolve, reject }) - 1, method, params }));
    });
  await send("session.new", { capabilities: {} });
  await send("session.subscribe", { events: ["log.entryAdded"] });
  const [{ context }] = (await send("browsingContext.getTree", {})).contexts;
  return {
    errors,
    goto: (url) => send("browsingContext.navigate", { context, url, wait: "complete" }),
    /** The expression must give text. */
    evaluate: async (expression) =>
      (await send("script.evaluate", { expression, target: { context }, awaitPromise: true })).result.value,
    close: () => {
      child.kill();
      return exited;
    },
  };
}
