// Where each host keeps the comments of a pull request.

import { CairnError } from "../../../projections/kernel/errors.js";
import type { Host, Method } from "./host-api.js";

export interface Thread {
  readonly host: Host;
  /** The path that lists the comments, and takes a new one. */
  readonly comments: string;
  edit(id: number): readonly [Method, string];
  /** Makes Markdown safe from what only this host would act on. */
  escape(markdown: string): string;
}

export function gitHubThread(
  pullRequest: number,
  repository: string | undefined = process.env.GITHUB_REPOSITORY,
): Thread {
  if (repository === undefined || !/^[\w-]+\/(?!\.+$)[\w.-]+$/.test(repository))
    throw new CairnError(
      "INVALID_INPUT",
      "The repository is not named as OWNER/NAME.",
      "Add --repo OWNER/NAME.",
    );
  const { GITHUB_API_URL, CAIRN_HOST_TOKEN, GITHUB_TOKEN, GH_TOKEN } = process.env;
  const issues = `/repos/${repository}/issues`;
  return {
    host: {
      name: "GitHub",
      api: GITHUB_API_URL || "https://api.github.com",
      apiVariable: "GITHUB_API_URL",
      token: CAIRN_HOST_TOKEN || GITHUB_TOKEN || GH_TOKEN || "",
      tokenVariable: "GITHUB_TOKEN",
    },
    comments: `${issues}/${pullRequest}/comments`,
    edit: (id) => ["PATCH", `${issues}/comments/${id}`],
    escape: (markdown) => markdown,
  };
}

/** A job's own token cannot write notes. */
export function gitLabThread(mergeRequest: number, project: string): Thread {
  const { CI_API_V4_URL = "", CAIRN_HOST_TOKEN = "" } = process.env;
  const notes = `/projects/${encodeURIComponent(project)}/merge_requests/${mergeRequest}/notes`;
  return {
    host: {
      name: "GitLab",
      api: CI_API_V4_URL,
      apiVariable: "CI_API_V4_URL",
      token: CAIRN_HOST_TOKEN,
      tokenVariable: "CAIRN_HOST_TOKEN",
    },
    comments: notes,
    edit: (id) => ["PUT", `${notes}/${id}`],
    // A line such as "/merge" is a quick action, which GitLab would carry out with the token's rights.
    escape: (markdown) => markdown.replace(/^\//gm, "\\/"),
  };
}
