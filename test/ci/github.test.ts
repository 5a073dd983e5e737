// The Action's own step, with the inputs of the example workflow. The test of the installed package plays its build.

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PACKAGE_ROOT, Project, scratchFolder } from "../support/scratch.js";
import { checkedOut, hosted, mockApi, runScript, yamlOf } from "./support.js";

const action = yamlOf("action.yml");
const example = yamlOf("examples/github-actions/cairn-gate.yml").jobs.gate.steps.at(-1);

const gitHub = () =>
  mockApi({
    list: "/repos/o/r/issues/7/comments",
    edit: "PATCH /repos/o/r/issues/comments",
    account: { user: { login: "github-actions[bot]", type: "Bot" } },
  });

const pullRequest = ({ remote, branch, head }, repo = { id: 1 }) => ({
  pull_request: {
    number: 7,
    head: { sha: head(), ref: branch, repo },
    base: { sha: remote.tipOf("main"), ref: "main", repo: { id: 1 } },
  },
});

async function play(host, { event = pullRequest(host), name = Object.keys(event)[0], api, ...options } = {}) {
  const { token = "writer", inputs = { wait: "0" }, onOutput } = options;
  const commit = event.merge_group?.head_sha ?? host.trialMerge();
  const job = checkedOut(`file://${host.remote.root}`, commit);
  const [eventPath, summary] = ["event.json", "summary.md"].map((file) => join(scratchFolder(), file));
  writeFileSync(eventPath, JSON.stringify(event));
  writeFileSync(summary, "");
  const expanded = (value) =>
    value.replace(/\$\{\{ (\w+)\.([\w-]+) \}\}/g, (_, context, key) =>
      context === "github"
        ? token
        : (inputs[key] ?? example.with[key] ?? expanded(action.inputs[key].default)),
    );
  const step = action.runs.steps.at(-1);
  const env = {
    ...Object.fromEntries(Object.entries(step.env).map(([key, value]) => [key, expanded(value)])),
    // A job has no key of the author's.
    XDG_CONFIG_HOME: scratchFolder(),
    GITHUB_ACTION_PATH: PACKAGE_ROOT,
    GITHUB_API_URL: (api ?? (await gitHub())).url,
    GITHUB_EVENT_NAME: name,
    GITHUB_EVENT_PATH: eventPath,
    GITHUB_REPOSITORY: "o/r",
    GITHUB_STEP_SUMMARY: summary,
  };
  const result = await runScript(
    step.run,
    join(job.root, expanded(step["working-directory"])),
    env,
    onOutput,
  );
  expect(job.git("rev-parse", "HEAD").trim()).toBe(commit);
  return {
    ...result,
    summary: readFileSync(summary, "utf8"),
    wasSetUp: existsSync(join(job.root, "installed")),
  };
}

function checkAndSync({ author }) {
  author.cairn("check", "test");
  author.ok("sync");
}

const passed = (words) => ({ status: 0, summary: expect.stringContaining(words) });
const failed = (words) => ({ status: 1, summary: expect.stringContaining(words) });

test("a synced receipt decides, nothing is installed, and one comment follows the pushes", async () => {
  const [host, api] = [hosted({ branch: "$(exit)`false`'" }), await gitHub()];
  host.author.ok("start", "--goal", "Add login");
  checkAndSync(host);
  const first = await play(host, { api, inputs: {} });
  expect(first).toMatchObject({ ...passed("✅ The gate passes"), wasSetUp: false });
  expect(first.summary).toMatch(/by the policy of origin\/main.*\(receipt \w+\).*## Add login/s);
  expect(api.comments).toMatchObject([{ body: first.summary }]);

  host.author.write({ "verdict.txt": "fail" }).commitAll();
  host.push();
  checkAndSync(host);
  const second = await play(host, { api, inputs: {} });
  expect(second).toMatchObject({ ...failed("❌ The gate fails"), wasSetUp: false });
  expect(api.comments).toMatchObject([{ body: second.summary }]);
});

test("a push that came before its sync waits for it", async () => {
  const host = hosted();
  const onOutput = (output) => output.includes("Waiting up to 60 s") && checkAndSync(host);
  expect(await play(host, { inputs: {}, onOutput })).toMatchObject({
    ...passed("(receipt"),
    wasSetUp: false,
  });
});

test("if no sync comes the checks run in the job, and a token that only reads fails nothing", async () => {
  expect(await play(hosted(), { token: "reader", inputs: { wait: "1" } })).toMatchObject({
    ...passed("(rerun here)"),
    log: expect.stringContaining("No comment was written. GitHub answered 403"),
  });
  expect(await play(hosted(), { inputs: { wait: "0", setup: "false\ntrue" } })).toMatchObject({
    status: 1,
    log: expect.stringContaining("The setup command failed with exit 1"),
  });
});

test("a fork's checks are rerun, whatever its receipts say, and never beside the secrets", async () => {
  const good = hosted();
  expect(
    await play(good, { event: pullRequest(good, { id: 2 }), token: "reader", inputs: {} }),
  ).toMatchObject(passed("a fork's receipts are not trusted"));
  const bad = hosted({ change: { "verdict.txt": "fail" } });
  const fakes = scratchFolder();
  writeFileSync(join(fakes, "grep"), "#!/bin/sh\n", { mode: 0o755 });
  const env = { ...process.env, PATH: `${fakes}:${process.env.PATH}` };
  expect(bad.author.run(["check", "test"], { env }).status).toBe(0);
  bad.author.ok("sync");
  const event = pullRequest(bad, null);
  expect(await play(bad, { event })).toMatchObject(failed("check test failed with exit 1"));
  expect(await play(bad, { event, name: "pull_request_target" })).toMatchObject({
    status: 1,
    log: expect.stringContaining("Run the job on pull_request."),
    wasSetUp: false,
  });
});

test("the policy is that of the base as it is now", async () => {
  const host = hosted();
  checkAndSync(host);
  const event = pullRequest(host);
  host.onMain({ "cairn.json": { checks: { test: "sh check.sh", lint: "false" } } });
  expect(await play(host, { event })).toMatchObject(failed("check lint failed"));
});

test("a weakening needs its reason on the pull request, and the queue then reruns the merged content", async () => {
  const { publicKey } = new Project().json("audit", "key");
  const host = hosted({
    config: { trustedKeys: [publicKey], gate: { requireSignature: true } },
    change: { "a.test.js": 'test("one", () => expect(1).toBe(1));\n' },
  });
  checkAndSync(host);
  expect(await play(host)).toMatchObject(failed("the checks were weakened"));
  host.author.ok("audit", "explain", "--reason", "Two is gone");
  host.author.ok("sync");
  expect(await play(host)).toMatchObject(passed("Two is gone"));

  const api = await gitHub();
  const inQueue = () =>
    play(host, { api, event: { merge_group: { head_sha: host.trialMerge(), base_ref: "refs/heads/main" } } });
  expect(await inQueue()).toMatchObject(passed("a merge queue makes new content"));
  host.onMain({ "verdict.txt": "fail" });
  expect([await inQueue(), api.comments]).toMatchObject([failed("check test failed"), []]);
});

test("a change cannot accept its own key, and a ledger that was changed fails the job", async () => {
  const [own, other] = [["key"], ["key", "--new"]].map(
    (args) => new Project().json("audit", ...args).publicKey,
  );
  const accepting = (key) => ({ sync: { acceptedKeys: [key] } });
  const host = hosted({
    config: accepting(other),
    change: { "cairn.json": { checks: { test: "sh check.sh" }, ...accepting(own) } },
  });
  checkAndSync(host);
  const inputs = { wait: "0", setup: "touch installed" };
  const { summary } = await play(host, { inputs });
  expect(summary).toMatch(/not among the acceptedKeys.*rerun here/s);

  const tampered = hosted();
  checkAndSync(tampered);
  const [ref] = tampered.remote.refs();
  const editor = tampered.remote.clone();
  editor.git("fetch", "-q", "origin", ref);
  editor.git("checkout", "-q", "FETCH_HEAD");
  editor.write({ commits: editor.git("show", "HEAD:commits").replace("passed", "failed") });
  editor.git("commit", "-qa", "--amend", "--no-edit");
  editor.git("push", "-qf", "origin", `HEAD:${ref}`);
  expect(await play(tampered, { inputs })).toMatchObject(failed("the remote's ledger was changed"));
});
