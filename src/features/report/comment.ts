// Keeps one comment on a pull request up to date.
import { CairnError } from "../../../projections/kernel/errors.js";
import { MARKER } from "../../../projections/report/summary.js";
import { GitHub } from "./github.js";
import type { Rendered } from "./report.js";

interface Comment {
  readonly id: number;
  readonly body?: string;
  readonly html_url?: string;
  readonly user?: { readonly login?: string; readonly type?: string } | null;
}

export async function publish(
  body: string,
  pullRequest: number,
  repository: string | undefined = process.env.GITHUB_REPOSITORY,
  signal?: AbortSignal,
): Promise<NonNullable<Rendered["comment"]>> {
  if (repository === undefined || !/^[\w-]+\/(?!\.+$)[\w.-]+$/.test(repository))
    throw new CairnError(
      "INVALID_INPUT",
      "The repository is not named as OWNER/NAME.",
      "Add --repo OWNER/NAME.",
    );
  const github = new GitHub(signal);
  const issues = `/repos/${repository}/issues`;
  const marked = await markedComments(github, `${issues}/${pullRequest}/comments?per_page=100`);
  const own = await ownAmong(github, marked);
  if (own?.body?.trim() === body.trim()) return { url: own.html_url ?? "", action: "unchanged" };
  const reply = await (own === undefined
    ? github.ask("POST", `${issues}/${pullRequest}/comments`, { body })
    : github.ask("PATCH", `${issues}/comments/${own.id}`, { body }));
  if (!isComment(reply.body)) throw unexpected("a comment");
  return { url: reply.body.html_url ?? "", action: own === undefined ? "created" : "updated" };
}

async function markedComments(github: GitHub, firstPage: string): Promise<Comment[]> {
  const marked: Comment[] = [];
  const pages = new Set([firstPage]);
  for (const page of pages) {
    const { body, next } = await github.ask("GET", page);
    if (!Array.isArray(body) || !body.every(isComment)) throw unexpected("a list of comments");
    marked.push(...body.filter((comment) => comment.body?.startsWith(MARKER)));
    if (next !== null) pages.add(next);
  }
  return marked;
}

/** Anyone can write the marker, and could edit the report afterwards if it went into their comment. */
async function ownAmong(github: GitHub, marked: readonly Comment[]): Promise<Comment | undefined> {
  if (marked.length === 0) return undefined;
  try {
    const { body } = await github.ask("GET", "/user");
    return marked.find(({ user }) => user?.login === (body as Comment["user"])?.login);
  } catch (error) {
    if (!(error instanceof CairnError) || error.code === "REMOTE_UNREACHABLE") throw error;
    // The token of an app or of Actions has no user, and writes as a bot.
    return marked.find(({ user }) => user?.type !== "User");
  }
}

function isComment(value: unknown): value is Comment {
  return Number.isSafeInteger((value as Comment | null)?.id);
}

function unexpected(wanted: string): CairnError {
  return new CairnError("REMOTE_UNREACHABLE", `GitHub's answer is not ${wanted}.`, "Check GITHUB_API_URL.");
}
