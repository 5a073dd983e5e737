// A git host, its API and its job runner, as far as the Action and the GitLab job use them.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { parse } from "yaml";
import { textOf } from "../support/manual.js";
import { Remote } from "../support/remote.js";
import { Project } from "../support/scratch.js";

export const yamlOf = (path) => parse(textOf(path));

/** The check needs what `npm ci` installs, and must not see the token. */
const files = (config) => ({
  ".gitignore": "installed\n",
  "package.json": { scripts: { postinstall: "touch installed" } },
  "package-lock.json": { lockfileVersion: 3, packages: {} },
  "verdict.txt": "pass",
  "check.sh": 'test -e installed && grep -q pass verdict.txt && test -z "$CAIRN_HOST_TOKEN"',
  "a.test.js": 'test("one", () => expect(1).toBe(1));\ntest("two", () => expect(2).toBe(2));\n',
  "cairn.json": { checks: { test: "sh check.sh" }, ...config },
});

/** A repository with a request to merge `branch`, and the clone of its author. */
export function hosted({ config = {}, branch = "login", change = {} } = {}) {
  const remote = new Remote(files(config));
  const author = remote.clone().write({ installed: "" });
  author.git("switch", "-qc", branch);
  author.write({ "login.js": "new", ...change }).commitAll();
  const push = () => author.git("push", "-qf", "origin", "HEAD:refs/request/head");
  push();
  const onMain = (changed) => {
    const maintainer = remote.clone().write(changed).commitAll();
    maintainer.git("push", "-q");
    return maintainer;
  };
  /** As a host makes it for a pull request or a queue. */
  const trialMerge = () => {
    const host = onMain({ "other.js": String(Math.random()) });
    host.git("pull", "-q", "--no-rebase", "--no-edit", "origin", "refs/request/head");
    host.git("push", "-qf", "origin", "HEAD:refs/request/merge");
    return remote.tipOf("refs/request/merge");
  };
  return { remote, author, branch, push, onMain, trialMerge, head: () => remote.tipOf("refs/request/head") };
}

/** One commit with no history and no branch, as both hosts check it out by default. */
export function checkedOut(url, commit) {
  const project = new Project();
  project.git("init", "-q");
  project.git("remote", "add", "origin", url);
  project.git("fetch", "-q", "--depth=1", "origin", commit);
  project.git("checkout", "-q", "--detach", commit);
  return project;
}

/** `onOutput` is given each piece of what the script prints. */
export async function runScript(script, cwd, env, onOutput = () => {}) {
  const child = spawn("bash", ["--noprofile", "--norc", "-eo", "pipefail", "-c", script], {
    cwd,
    env: { ...process.env, npm_config_audit: "false", npm_config_local_prefix: undefined, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  let log = "";
  for (const stream of [child.stdout, child.stderr])
    stream.on("data", (chunk) => {
      log += chunk;
      onOutput(String(chunk));
    });
  const [status] = await once(child, "close");
  return { status, log };
}

/** The comments at `list`, which the token "writer" may change and any other only read. */
export async function mockApi({ list, edit, account, user }) {
  const comments = [];
  const server = createServer(async (request, response) => {
    const reply = (status, body) => response.writeHead(status).end(JSON.stringify(body));
    const route = `${request.method} ${request.url.split("?")[0]}`;
    const sent = JSON.parse((await text(request)) || "{}");
    if (route === `GET ${list}`) return reply(200, comments);
    if (route.endsWith("/user") && user) return reply(200, user);
    if (route.endsWith("/user") || request.headers.authorization !== "Bearer writer")
      return reply(403, { message: "Resource not accessible by integration" });
    if (route === `POST ${list}`)
      return reply(201, comments[comments.push({ id: comments.length, ...account, ...sent }) - 1]);
    const edited = comments.find(({ id }) => route === `${edit}/${id}`);
    return edited ? reply(200, Object.assign(edited, sent)) : reply(404, { message: "Not Found" });
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { comments, url: `http://127.0.0.1:${server.address().port}` };
}
