import * as Schema from "effect/Schema";
import { attempt, CurrentCall, fail, type OpGen, withJournal, workspace } from "../../operation/context.js";
import { at, count, flag, list, optionalText, workflow } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { gitHubThread } from "./threads.js";

export interface Rendered {
  readonly format: "md" | "html";
  readonly content: string;
  /** The public key that signed the HTML. */
  readonly signer: string | null;
  /** The comment on the pull request, if one was named. */
  readonly comment: {
    readonly url: string;
    readonly action: "created" | "updated" | "unchanged";
  } | null;
}

const ONLY_FOR = { md: ["workflow", "at", "pr", "repo"], html: ["all", "unsigned", "allow"] } as const;

export const report = defineOperation({
  name: "report",
  description: "Print a summary for a pull request, or a page that an auditor's browser verifies",
  example: "cairn report --format md",
  input: {
    format: Schema.optional(
      Schema.Literals(["md", "html"]).annotate({ description: "what to print (default: md)" }),
    ),
    workflow,
    pr: count("md: create or update the one comment on this pull request"),
    repo: optionalText("md: its repository, as OWNER/NAME (default: GITHUB_REPOSITORY)"),
    all: flag("html: the activity log too"),
    unsigned: flag("html: sign nothing, and so need no key"),
    allow: list("html: an event that may go although it looks like a secret"),
    at,
  },
  *run({ format = "md", ...input }): OpGen<Rendered> {
    const other = format === "md" ? "html" : "md";
    const stray = ONLY_FOR[other].find((name) => input[name] !== undefined);
    if (stray !== undefined)
      return yield* fail("INVALID_INPUT", `--${stray} is only for --format ${other}.`, "Leave it out.");
    if (input.repo !== undefined && input.pr === undefined)
      return yield* fail("INVALID_INPUT", "--repo names no pull request.", "Add --pr NUMBER.");
    if (format === "html") {
      const { folder } = yield* workspace;
      const page = yield* withJournal(async (journal) =>
        (await import("./html.js")).auditPage(journal, folder, input),
      );
      return { format, ...page, comment: null };
    }
    const { summaryFor } = yield* attempt(() => import("./markdown.js"));
    const content = yield* summaryFor(input);
    const { pr, repo } = input;
    if (pr === undefined) return { format, content, signer: null, comment: null };
    const { signal } = yield* CurrentCall;
    const comment = yield* attempt(async () =>
      (await import("./comment.js")).publish(content, gitHubThread(pr, repo), signal),
    );
    return { format, content, signer: null, comment };
  },
  text: ({ content }) => content,
  raw: ({ content }) => content,
  notice: ({ signer, comment }) =>
    comment === null
      ? signer && `Give the auditor this key by another way: ${signer}`
      : `The comment is ${comment.action}: ${comment.url}`,
});
