// What a CI job is asked to judge, as its host tells it.

import { CairnError } from "../../../projections/kernel/errors.js";
import { integerOf, objectOf, textOf } from "../../../projections/kernel/json.js";
import { gitHubEvent } from "../audit/subject.js";
import { gitHubThread, gitLabThread, type Thread } from "../report/threads.js";

export interface Change {
  /** A branch of this repository, one of a fork, or what a merge queue is about to merge. */
  readonly source: "branch" | "fork" | "queue";
  readonly head: string;
  /** Null for a fork, whose names mean nothing here, and for a queue. */
  readonly branch: string | null;
  readonly baseBranch: string;
  /** The URL of the repository that has the base, unless that is `origin`. */
  readonly upstream: string | null;
  readonly thread: Thread | null;
}

export function changeInCi(): Change {
  const change = fromGitHub() ?? fromGitLab();
  if (change !== null) return change;
  throw new CairnError(
    "INVALID_INPUT",
    "This job has no pull request to judge.",
    "Run it on GitHub's pull_request or merge_group, or in a GitLab merge request pipeline. Elsewhere, run: cairn audit gate",
  );
}

function fromGitHub(): Change | null {
  const event = gitHubEvent();
  if (event.merge_group !== undefined) {
    const group = objectOf(event.merge_group);
    const baseBranch = given(group.base_ref, "base").replace(/^refs\/heads\//, "");
    return {
      source: "queue",
      head: commitIn(group.head_sha),
      branch: null,
      baseBranch,
      upstream: null,
      thread: null,
    };
  }
  if (event.pull_request === undefined) return null;
  const request = objectOf(event.pull_request);
  const [head, base, number] = [objectOf(request.head), objectOf(request.base), integerOf(request.number)];
  // The repository of a deleted fork is null.
  const isFork = objectOf(head.repo).id !== objectOf(base.repo).id;
  if (isFork && process.env.GITHUB_EVENT_NAME === "pull_request_target")
    throw new CairnError(
      "NOT_ALLOWED",
      "A fork's checks must be rerun, and on pull_request_target its code would get this repository's secrets.",
      "Run the job on pull_request.",
    );
  return {
    source: isFork ? "fork" : "branch",
    head: commitIn(head.sha),
    branch: isFork ? null : textOf(head.ref),
    baseBranch: given(base.ref, "base"),
    upstream: null,
    thread: number === null ? null : gitHubThread(number),
  };
}

function fromGitLab(): Change | null {
  const ofRequest = (name: string): string => process.env[`CI_MERGE_REQUEST_${name}`] ?? "";
  if (ofRequest("IID") === "") return null;
  const { CI_COMMIT_SHA, CI_PROJECT_ID, CI_PROJECT_PATH, CI_REPOSITORY_URL } = process.env;
  const project = given(ofRequest("PROJECT_ID"), "project");
  const isQueued = ofRequest("EVENT_TYPE") === "merge_train";
  const source = isQueued ? "queue" : ofRequest("SOURCE_PROJECT_ID") === project ? "branch" : "fork";
  // A fork's pipeline runs in the fork. Its URL has the job's token, which may also read the target.
  const targetUrl = (): string =>
    `${given(CI_REPOSITORY_URL, "repository").slice(0, -`${CI_PROJECT_PATH}.git`.length)}${ofRequest("PROJECT_PATH")}.git`;
  return {
    source,
    // The source's commit is named only where the job has checked out a trial merge.
    head: commitIn((!isQueued && ofRequest("SOURCE_BRANCH_SHA")) || CI_COMMIT_SHA),
    branch: source === "branch" ? ofRequest("SOURCE_BRANCH_NAME") : null,
    baseBranch: given(ofRequest("TARGET_BRANCH_NAME"), "base"),
    upstream: CI_PROJECT_ID === project ? null : targetUrl(),
    thread: isQueued ? null : gitLabThread(Number(ofRequest("IID")), project),
  };
}

function commitIn(value: unknown): string {
  return given(/^[0-9a-f]{40,64}$/.exec(String(value))?.[0], "commit");
}

function given(value: unknown, what: string): string {
  const text = textOf(value);
  if (text !== null) return text;
  const hint =
    "Leave the host's variables as it sets them, or run: cairn audit gate --head COMMIT --base BRANCH";
  throw new CairnError("INVALID_INPUT", `The job's event does not name its ${what}.`, hint);
}
