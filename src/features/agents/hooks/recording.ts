import type { Workspace } from "../../../platform/workspace.js";
import type { ActivityRecorder } from "../recorder.js";
import { hookSettings } from "../settings.js";
import { todoChange } from "../todos.js";
import type { HookCall } from "./call.js";
import type { HookReport } from "./dialect.js";

/** Gives the recorder the events of one payload. Settings are read only if there is text to keep. */
export async function draftEvents(
  recorder: ActivityRecorder,
  here: Workspace,
  { dialect, payload, bytes, folder }: HookCall,
  { session, turn, happening, isSubagent }: HookReport,
): Promise<void> {
  if (happening === null) return;
  const moment = recorder.moment(session);
  const keepsExcerpts = async (): Promise<boolean> => (await here.setting(hookSettings)).excerpts;
  if (happening.is === "start" && !happening.followsCompaction) {
    recorder.started(moment, payload.model);
  } else if (happening.is === "start" || happening.is === "compaction") {
    recorder.compacted(moment, null, happening.is === "compaction");
  } else if (happening.is === "call") {
    const { id, use, result } = happening;
    recorder.called(moment, id, recorder.keptCall(use, folder), recorder.keptResult(result), bytes);
    const todos = result.outcome === "failed" ? null : todoChange(use.tool, payload);
    // A subagent shares its parent's session, and its list must not replace the parent's.
    const isOwn = todos !== null && !(todos.isWhole && isSubagent);
    if (isOwn && (await keepsExcerpts())) recorder.planned(moment, id, todos);
  } else if ("text" in happening && happening.text && (await keepsExcerpts())) {
    if (happening.is === "prompt") recorder.prompted(moment, turn, happening.text);
    else recorder.said(moment, "answer", turn, recorder.excerpt(happening.text));
  }
  const plan = dialect.approvedPlan?.(payload);
  if (plan && (await keepsExcerpts()))
    recorder.approved(moment, happening.is === "call" ? happening.id : turn, plan);
}
