// Keeps one comment on a pull request up to date.
import { CairnError } from "../../../projections/kernel/errors.js";
import { MARKER } from "../../../projections/report/summary.js";
import { HostApi } from "./host-api.js";
import type { Rendered } from "./report.js";
import type { Thread } from "./threads.js";

/** GitHub has `login` and `type`, and GitLab `username`. */
interface Account {
  readonly login?: string;
  readonly type?: string;
  readonly username?: string;
}

interface Comment {
  readonly id: number;
  readonly body?: string;
  readonly html_url?: string;
  readonly user?: Account | null;
  readonly author?: Account | null;
}

export async function publish(
  markdown: string,
  thread: Thread,
  signal?: AbortSignal,
): Promise<NonNullable<Rendered["comment"]>> {
  const api = new HostApi(thread.host, signal);
  const body = thread.escape(markdown);
  const own = await ownAmong(api, await markedComments(api, `${thread.comments}?per_page=100`));
  if (own?.body?.trim() === body.trim()) return { url: own.html_url ?? "", action: "unchanged" };
  const reply = await (own === undefined
    ? api.ask("POST", thread.comments, { body })
    : api.ask(...thread.edit(own.id), { body }));
  if (!isComment(reply.body)) throw api.unexpected("answer is not a comment");
  return { url: reply.body.html_url ?? "", action: own === undefined ? "created" : "updated" };
}

async function markedComments(api: HostApi, firstPage: string): Promise<Comment[]> {
  const marked: Comment[] = [];
  const pages = new Set([firstPage]);
  for (const page of pages) {
    const { body, next } = await api.ask("GET", page);
    if (!Array.isArray(body) || !body.every(isComment))
      throw api.unexpected("answer is not a list of comments");
    marked.push(...body.filter((comment) => comment.body?.startsWith(MARKER)));
    if (next !== null) pages.add(next);
  }
  return marked;
}

/** Anyone can write the marker, and could edit the report afterwards if it went into their comment. */
async function ownAmong(api: HostApi, marked: readonly Comment[]): Promise<Comment | undefined> {
  if (marked.length === 0) return undefined;
  const nameOf = (account: Account | null | undefined): string | undefined =>
    account?.login ?? account?.username;
  try {
    const { body } = await api.ask("GET", "/user");
    return marked.find(({ user, author }) => nameOf(user ?? author) === nameOf(body as Account | null));
  } catch (error) {
    if (!(error instanceof CairnError) || error.code === "REMOTE_UNREACHABLE") throw error;
    // The token of an app or of Actions has no user, and writes as a bot.
    return marked.find(({ user }) => user?.type === "Bot");
  }
}

function isComment(value: unknown): value is Comment {
  return Number.isSafeInteger((value as Comment | null)?.id);
}
