import { problemLines } from "../../../projections/graph/views.js";
import { counted, printable } from "../../../projections/kernel/text.js";
import { attempt, CurrentCall, CurrentLedger, type OpGen } from "../../operation/context.js";
import { defineOperation } from "../../operation/operation.js";
import { differenceLines, differencesOf } from "./differences.js";
import { choose, folder, targetAt } from "./target.js";

export const watch = defineOperation({
  name: "graph watch",
  description: "Keep the graph in step with the files, until stopped",
  example: "cairn graph watch",
  input: { folder },
  cli: { positional: ["folder"], runsUntilStopped: true },
  *run(input): OpGen<{ readonly scans: number }> {
    let target = yield* choose(input.folder);
    const { journal, workspace } = yield* CurrentLedger;
    const call = yield* CurrentCall;
    const say = (lines: readonly string[]): unknown =>
      call.onOutput?.(Buffer.from(`${printable(lines.join("\n"))}\n`), "stdout");
    return yield* attempt(async (interruption) => {
      const signal = AbortSignal.any([interruption, journal.closing, ...(call.signal ? [call.signal] : [])]);
      const recorder = new (await import("./recorder.js")).GraphRecorder(journal);
      const watcher = new (await import("./extract/watcher.js")).SourceWatcher();
      let scans = 0;
      try {
        for (; !signal.aborted; await watcher.wait(signal)) {
          const { settings } = target;
          // Half-written settings must not end the watch, so the last good ones stay in use.
          target = await targetAt(workspace(), input.folder).catch(() => target);
          if (!(await watcher.refresh(target)) && scans > 0 && settings === target.settings) continue;
          const result = await recorder.scan(target, watcher.sources);
          say([
            ...differenceLines(differencesOf(result)),
            ...problemLines(result.problems),
            ...(scans++ === 0 ? ["Watching."] : []),
          ]);
        }
      } finally {
        watcher.close();
      }
      return { scans };
    });
  },
  text: ({ scans }) => `Stopped after ${counted(scans, "scan")}.`,
});
