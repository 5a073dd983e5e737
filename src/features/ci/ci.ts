import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import { oneLine } from "../../../projections/kernel/text.js";
import { attempt, type OpGen, redactor, workspace } from "../../operation/context.js";
import { optionalText } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { exitStatusOfGate, type GateReport, judge } from "../audit/gate.js";
import { gateLines } from "../audit/gate-text.js";
import { type GateSubject, subjectOf } from "../audit/subject.js";
import { pathFrom } from "../audit/trust.js";
import { type Change, changeInCi } from "./change.js";
import { atHead, fetchChange } from "./checkout.js";
import { type Records, recordsFor } from "./records.js";
import { appendSummary, commentOn, summaryOf } from "./summary.js";

export interface CiReport extends GateReport {
  readonly source: "branch" | "fork" | "queue";
  /** Why the checks were rerun, and what the sync found wrong. */
  readonly remarks: readonly string[];
  /** Markdown. */
  readonly summary: string;
  /** What became of the comment. Null in a merge queue, which has none. */
  readonly comment: string | null;
}

const DEFAULT_WAIT_SECONDS = 60;
const NO_RECORDS: Records = { lacksReceipts: false, problems: [] };
const WHY_RERUN: Readonly<Record<Change["source"], string>> = {
  branch:
    "The checks ran here, since receipts for this content were missing. To save that, run `cairn check` and `cairn sync`.",
  fork: "The checks ran here, since a fork's receipts are not trusted.",
  queue: "The checks ran here, since a merge queue makes new content.",
};

export const ci = defineOperation({
  name: "ci",
  description: "In GitHub Actions or GitLab CI: sync, gate the pull request, and write its summary",
  example: 'cairn ci --setup "npm ci"',
  input: {
    setup: optionalText("a shell command that installs what the checks need, run only if they are rerun"),
    wait: Schema.optional(
      Schema.Int.check(Schema.isGreaterThanOrEqualTo(0)).annotate({
        description: `seconds to wait for the author's sync, before the checks are rerun (default: ${DEFAULT_WAIT_SECONDS})`,
      }),
    ),
    remote: optionalText("the git remote or URL that has the ledger (default: the base's repository)"),
    summary: optionalText("a file to add the summary to (default: GITHUB_STEP_SUMMARY)"),
  },
  cli: { runsUntilStopped: true },
  *run({ setup, wait = DEFAULT_WAIT_SECONDS, remote, summary: file }): OpGen<CiReport> {
    const here = yield* workspace;
    const change = changeInCi();
    const { source, head, branch, thread } = change;
    const base = yield* attempt(() => fetchChange(here.root, change));
    const subject = subjectFor(change, yield* attempt(() => subjectOf(here, { head, base })));
    const request = {
      remote: remote ?? change.upstream ?? "origin",
      waitSeconds: source === "branch" ? wait : 0,
    };
    const { lacksReceipts, problems } =
      source === "queue" ? NO_RECORDS : yield* recordsFor(here, subject, request);

    const { policy } = subject;
    const rerun = !policy.rerun && (source !== "branch" || lacksReceipts);
    const judging = judge(here, Effect.succeed(subject), { rerun });
    const runsCode = rerun || policy.rerun || policy.baseTests;
    const judged = yield* runsCode ? atHead(here, head, setup, judging) : judging;
    // A chain that was refused may hold a later failure, or an override.
    const report = problems.some(({ code }) => code !== "SKIPPED")
      ? { ...judged, ok: false, refusals: [...judged.refusals, "the remote's ledger was changed"] }
      : judged;
    const remarks = [
      ...(rerun ? [WHY_RERUN[source]] : []),
      ...problems.map(({ chain, message }) => oneLine(`Sync of ${chain}: ${message}`)),
    ];

    const lines = (yield* redactor).value([...remarks, ...gateLines(report)]);
    const summary = yield* summaryOf({ ok: report.ok, lines }, report.problems.length > 0 ? null : branch);
    const path = file ?? process.env.GITHUB_STEP_SUMMARY;
    if (path) yield* attempt(() => appendSummary(pathFrom(here, path), summary));
    return { ...report, source, remarks, summary, comment: thread && (yield* commentOn(thread, summary)) };
  },
  text: (report) => [...report.remarks, ...gateLines(report)].join("\n"),
  notice: ({ comment }) => comment,
  exitStatus: (report) => exitStatusOfGate(report),
});

/** In a queue only the checks are left to judge. Signatures, overrides and weakenings were judged on each pull request. */
function subjectFor({ source, branch }: Change, subject: GateSubject): GateSubject {
  return { ...subject, branch, ...(source === "queue" && { fork: null, policy: {} }) };
}
