// What a hook does. It runs at every tool call, so it uses plain promises and loads the rest only when it must.
import { claimsPassingTests } from "../../../../projections/activity/claims.js";
import { remind, stuckWarning, unseen } from "../../../../projections/activity/decide.js";
import { sightings } from "../../../../projections/activity/sightings.js";
import { type Activity, activities, NO_ACTIVITY } from "../../../../projections/activity/state.js";
import { textOf } from "../../../../projections/kernel/json.js";
import { clip } from "../../../../projections/kernel/text.js";
import type { LedgerContext } from "../../../operation/context.js";
import type { Workspace } from "../../../platform/workspace.js";
import type { ShellCall } from "../../check/observed.js";
import { TreePaths } from "../paths.js";
import { ActivityRecorder, type SessionMoment } from "../recorder.js";
import { hookSettings } from "../settings.js";
import type { HookCall } from "./call.js";
import { possibleCheck } from "./checks.js";
import type { HookEvent, HookReply, HookReport } from "./dialect.js";
import { conflictWarnings, mentions, verdictOn } from "./notices.js";
import { draftEvents } from "./recording.js";

/** Past 10,000 characters, Claude Code gives its model only a preview. */
const MAX_CONTEXT_LENGTH = 9900;

export class Hook {
  readonly #context: LedgerContext;
  readonly #call: HookCall;
  readonly #here: Workspace;
  readonly #recorder: ActivityRecorder;
  readonly #moment: SessionMoment;
  readonly #report: HookReport;

  constructor(context: LedgerContext, call: HookCall) {
    const { dialect, payload, cwd, alias } = call;
    this.#context = context;
    this.#call = call;
    this.#here = context.workspace();
    const { root, worktree } = this.#here;
    const paths = alias === null ? TreePaths.within(root, cwd) : new TreePaths(root, alias);
    this.#recorder = new ActivityRecorder(
      { agent: dialect.agent, worktree },
      paths,
      context.journal.author.surroundings,
    );
    this.#report = dialect.read(payload);
    this.#moment = this.#recorder.moment(this.#report.session);
  }

  async reply(): Promise<HookReply> {
    const { happening, takesContext } = this.#report;
    const { journal } = this.#context;
    if (happening === null) return {};
    const notices = await this.#tolerantly(() => this.#notices(happening));
    if (happening.is === "intent") {
      await this.#tolerantly(() => this.#recordBlock(happening, notices ?? {}));
      return notices ?? {};
    }

    await this.#tolerantly(() => this.#record());
    await this.#tolerantly(() => this.#settleEarlierCalls());
    const activity = (await this.#tolerantly(() => this.#activity())) ?? NO_ACTIVITY;
    const challenge = await this.#tolerantly(() => this.#challenge(happening, activity));
    if (happening.is === "stop" && happening.mayContinue) {
      const reminder = await this.#tolerantly(() => this.#reminder(activity));
      return { objection: challenge ?? reminder };
    }
    if (!takesContext) return {};
    const brief = await this.#tolerantly(() => this.#brief(activity, happening.is === "start"));
    const warning = await this.#tolerantly(() => this.#warning(activity));
    // Delivery marks messages as read, so they skip replies to a subagent, and replies that the brief may fill.
    const messages =
      brief === undefined && !this.#report.isSubagent ? await this.#tolerantly(() => mentions(journal)) : [];
    return { context: joined(brief, warning, notices?.context, ...(messages ?? [])) };
  }

  /** The call, if it may be a configured check. `reply` is this hook's own. */
  possibleCheck(reply: HookReply): Promise<ShellCall | null | undefined> {
    const isBlocked = this.#blockIn(reply) !== undefined;
    return this.#tolerantly(async () =>
      isBlocked ? null : possibleCheck(this.#here, this.#call, this.#report),
    );
  }

  /** Warnings come before a call if the agent's model would get them then, and otherwise after it. */
  async #notices(happening: HookEvent): Promise<HookReply> {
    if (happening.is !== "intent" && happening.is !== "call") return {};
    const { dialect, folder } = this.#call;
    const warns = this.#report.takesContext && (happening.is === "intent") === dialect.warnsBeforeCalls;
    if (happening.is === "call" && !warns) return {};
    const { kind, command, files, folder: workdir } = happening.use;
    const changed =
      kind === "edit" ? files.map((path) => this.#recorder.paths.of(path, folder, workdir)) : [];
    const intent = { session: this.#moment.session, files: changed, command };
    const { journal } = this.#context;
    const verdict = await verdictOn(journal, this.#here, intent, this.#call.onFailure);
    if (!warns) return { ...verdict, context: undefined };
    const conflicts = await this.#tolerantly(() => conflictWarnings(journal, this.#here, intent));
    return { ...verdict, context: joined(verdict.context, ...(conflicts ?? [])) };
  }

  /** A call that is put to the user is not blocked, and is recorded if it runs. */
  #blockIn({ objection, mayBeApproved }: HookReply): string | undefined {
    return mayBeApproved && this.#call.dialect.canAsk ? undefined : objection;
  }

  async #recordBlock({ id, use }: Extract<HookEvent, { is: "intent" }>, reply: HookReply): Promise<void> {
    const block = this.#blockIn(reply);
    if (block === undefined) return;
    this.#recorder.blocked(this.#moment, id, this.#recorder.keptCall(use, this.#call.folder), block);
    await this.#commit();
  }

  async #record(): Promise<void> {
    await draftEvents(this.#recorder, this.#here, this.#call, this.#report);
    await this.#commit();
  }

  async #settleEarlierCalls(): Promise<void> {
    const { dialect, payload } = this.#call;
    if (dialect.lateResults === undefined) return;
    const ids = (await this.#activity()).unsettled.flatMap(
      ({ sighting }) => sighting?.split(" ").at(-1) ?? [],
    );
    for (const [id, result] of dialect.lateResults(payload, ids))
      if (result.outcome !== "unknown")
        this.#recorder.settled(this.#moment, id, this.#recorder.keptResult(result));
    await this.#commit();
  }

  async #commit(): Promise<void> {
    const drafts = this.#recorder.take();
    if (drafts.length > 0)
      await this.#context.journal.transact({ sightings }, (states) => unseen(states.sightings, drafts));
  }

  #activity(): Promise<Activity> {
    const { session } = this.#moment;
    return this.#context.journal.query(
      { activities },
      (states) => states.activities.get(session) ?? NO_ACTIVITY,
    );
  }

  async #brief(activity: Activity, isStart: boolean): Promise<string | undefined> {
    const { callsPerBrief = Number.POSITIVE_INFINITY } = this.#call.dialect;
    const isDue = (now: Activity): boolean => now.needsBrief || now.callsSinceBrief >= callsPerBrief;
    const isClaimed = isDue(activity) && (await this.#claim("brief", isDue));
    return isStart || isClaimed ? (await import("./brief.js")).briefFor(this.#context) : undefined;
  }

  async #warning(activity: Activity): Promise<string | undefined> {
    const warning = stuckWarning(activity);
    const isDue = (now: Activity): boolean => stuckWarning(now) !== null;
    return warning !== null && (await this.#claim("failures", isDue)) ? warning : undefined;
  }

  /** A false claim is recorded even where the agent cannot be told. */
  async #challenge(happening: HookEvent, activity: Activity): Promise<string | undefined> {
    const isAnswer = happening.is === "stop" || happening.is === "answer";
    if (!isAnswer || !claimsPassingTests(textOf(happening.text) ?? "")) return undefined;
    const { challengeFor } = await import("./challenge.js");
    const challenge = await challengeFor(this.#context, this.#here, this.#moment.session, activity);
    return challenge !== null && (await this.#here.setting(hookSettings)).reminder ? challenge : undefined;
  }

  async #reminder(activity: Activity): Promise<string | undefined> {
    const { lastEditAt, lastCommandAt, remindedAt } = activity;
    if (lastEditAt <= remindedAt && lastCommandAt <= remindedAt) return undefined;
    if (!(await this.#here.setting(hookSettings)).reminder) return undefined;
    const reminder = await (await import("./reminder.js")).reminderFor(this.#context, this.#here, activity);
    const isDue = (now: Activity): boolean => now.remindedAt === remindedAt;
    return reminder !== null && (await this.#claim("checks", isDue)) ? reminder : undefined;
  }

  /**
   * Records a reminder before it is given, so that only one of two hooks gives it. If recording fails, the hook
   * stays silent and cannot loop.
   */
  async #claim(
    about: "brief" | "checks" | "failures",
    isDue: (activity: Activity) => boolean,
  ): Promise<boolean> {
    const { session } = this.#moment;
    const data = { agent: this.#call.dialect.agent, worktree: this.#here.worktree, about };
    const { events } = await this.#context.journal.transact({ activities }, (states) =>
      remind(states.activities, session, data, isDue),
    );
    return events.length > 0;
  }

  async #tolerantly<Result>(action: () => Promise<Result>): Promise<Result | undefined> {
    try {
      return await action();
    } catch (error) {
      this.#call.onFailure(error);
      return undefined;
    }
  }
}

function joined(...parts: readonly (string | null | undefined)[]): string | undefined {
  return clip(parts.filter(Boolean).join("\n"), MAX_CONTEXT_LENGTH) || undefined;
}
