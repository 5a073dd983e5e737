import { setFlagsFromString } from "node:v8";
import * as Effect from "effect/Effect";
import { FEATURES } from "../features.js";
import { type CallOptions, openContext, refuseLinks } from "../operation/context.js";
import { invoke } from "../operation/operation.js";
import { readTextFile } from "../platform/text-file.js";
import type { CommandCall } from "./command.js";
import { print, printJson, printLines, printRaw } from "./print.js";
import { clearProgress, showProgress } from "./progress.js";
import { stopSignal } from "./stopping.js";

/** Runs a request, prints its answer, and returns the exit status. */
export async function executeCommand({ operation, input, common }: CommandCall): Promise<number> {
  const { fromFile, fileName, trailing, runsUntilStopped } = operation.cli ?? {};
  const path = fromFile === undefined ? undefined : input[fromFile];
  if (fromFile !== undefined && typeof path === "string") {
    input[fromFile] = await readTextFile(path, "INVALID_INPUT");
    if (fileName !== undefined && path !== "-") input[fileName] ??= path;
  }

  // An import makes much garbage. V8 would let the heap grow to four times the live data,
  // and its young generation to over 100 MB.
  if (operation.name.startsWith("import "))
    setFlagsFromString("--heap-growing-percent=40 --semi-space-growth-factor=1");

  const context = openContext({ dir: common.dir, actor: common.actor }, FEATURES);
  try {
    refuseLinks(context);
    const options: CallOptions = {
      get channel(): CallOptions["channel"] {
        return process.stdin.isTTY && process.stdout.isTTY ? "terminal" : "cli";
      },
      onProgress: showProgress,
    };
    if (trailing !== undefined || runsUntilStopped) Object.assign(options, passThrough(common.json ?? false));
    const output = await Effect.runPromise(invoke(operation, context, input, options)).finally(clearProgress);
    if (common.json) {
      printJson(output);
    } else {
      const raw = operation.raw?.(output, input as never) ?? null;
      if (raw !== null) printRaw(raw);
      // Standard output is reserved for the output of a command that the operation runs.
      else printLines(trailing === undefined ? "stdout" : "stderr", operation.text(output, input as never));
      printLines("stderr", operation.notice?.(output));
    }
    return operation.exitStatus?.(output) ?? 0;
  } finally {
    await context.journal.close();
  }
}

function passThrough(asJson: boolean): CallOptions {
  return {
    signal: stopSignal(),
    inheritsInput: true,
    onOutput: (chunk, stream) =>
      new Promise<void>((resolve) => print(asJson ? "stderr" : stream, chunk, resolve)),
  };
}
