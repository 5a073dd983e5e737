// The example job's script. The test of the installed package plays its installation.

import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLI, Project, scratchFolder } from "../support/scratch.js";
import { checkedOut, hosted, mockApi, runScript, yamlOf } from "./support.js";

const { script, artifacts } = yamlOf("examples/gitlab/cairn-gate.yml")["cairn-gate"];
const NOTES = "/api/v4/projects/1/merge_requests/7/notes";

const gitLab = () =>
  mockApi({
    list: NOTES,
    edit: `PUT ${NOTES}`,
    account: { author: { username: "bot" } },
    user: { username: "bot" },
  });

/** `fork` is the repository in which the pipeline runs, if that is not the target. */
async function play({ remote, branch, head }, { commit = head(), fork, api, ...variables } = {}) {
  const server = scratchFolder();
  symlinkSync(remote.root, join(server, "target.git"));
  if (fork) symlinkSync(fork.root, join(server, "fork.git"));
  symlinkSync(CLI, join(server, "cairn"));
  const [id, path] = fork ? ["2", "fork"] : ["1", "target"];
  const url = `file://${server}/${path}.git`;
  const job = checkedOut(url, commit);
  const result = await runScript(script.join("\n"), job.root, {
    PATH: `${server}:${process.env.PATH}`,
    CI_API_V4_URL: `${(api ?? (await gitLab())).url}/api/v4`,
    CI_COMMIT_SHA: commit,
    CI_PROJECT_ID: id,
    CI_PROJECT_PATH: path,
    CI_REPOSITORY_URL: url,
    CI_MERGE_REQUEST_IID: "7",
    CI_MERGE_REQUEST_EVENT_TYPE: "detached",
    CI_MERGE_REQUEST_PROJECT_ID: "1",
    CI_MERGE_REQUEST_PROJECT_PATH: "target",
    CI_MERGE_REQUEST_SOURCE_PROJECT_ID: id,
    CI_MERGE_REQUEST_SOURCE_BRANCH_NAME: branch,
    CI_MERGE_REQUEST_SOURCE_BRANCH_SHA: "",
    CI_MERGE_REQUEST_TARGET_BRANCH_NAME: "main",
    ...variables,
  });
  const summary = readFileSync(join(job.root, artifacts.paths[0]), "utf8");
  return { ...result, summary, wasSetUp: existsSync(join(job.root, "installed")) };
}

test("a receipt passes a merge request and its merged result, and the one note has no quick action", async () => {
  const [host, api] = [hosted(), await gitLab()];
  host.author.ok("start", "--goal", "Add login");
  host.author.ok("check", "test");
  host.author.ok("sync");
  const others = { id: 0, author: { username: "other" }, body: "<!-- cairn-report -->" };
  api.comments.push({ ...others });
  expect(await play(host, { api })).toMatchObject({
    status: 0,
    log: expect.stringContaining("Set CAIRN_HOST_TOKEN."),
  });
  expect((await play(host, { api, CAIRN_HOST_TOKEN: "writer" })).log).toContain("The comment is created.");

  host.author.ok("finish", "--summary", "/merge");
  host.author.ok("sync");
  const merged = {
    commit: host.trialMerge(),
    CI_MERGE_REQUEST_EVENT_TYPE: "merged_result",
    CI_MERGE_REQUEST_SOURCE_BRANCH_SHA: host.head(),
  };
  expect(await play(host, { api, CAIRN_HOST_TOKEN: "writer", ...merged })).toMatchObject({
    status: 0,
    wasSetUp: false,
  });
  expect(api.comments).toMatchObject([others, { body: expect.stringContaining("\n\\/merge\n") }]);
});

test("a merge train reruns the merged content", async () => {
  const host = hosted();
  host.onMain({ "verdict.txt": "fail" });
  const train = {
    CI_MERGE_REQUEST_EVENT_TYPE: "merge_train",
    CI_MERGE_REQUEST_SOURCE_BRANCH_SHA: host.head(),
  };
  expect(await play(host, { commit: host.trialMerge(), ...train })).toMatchObject({
    status: 1,
    summary: expect.stringContaining("check test failed"),
    wasSetUp: true,
  });
});

test("a pipeline in a fork is judged by the target's policy, and not by the fork's main branch", async () => {
  const host = hosted();
  const fork = new Project();
  fork.git("clone", "-q", "--mirror", host.remote.root, ".");
  const commit = host.head();
  host.remote.git("update-ref", "-d", "refs/request/head");
  host.onMain({ "cairn.json": { checks: { test: "sh check.sh", lint: "false" } } });
  const { status, summary } = await play(host, { commit, fork });
  expect([status, summary]).toEqual([
    1,
    expect.stringMatching(/fork's.*upstream\/main.*test passed.*lint failed/s),
  ]);
});
