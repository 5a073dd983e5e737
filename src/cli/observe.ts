// What a hook does around a call that may be a check. It is bundled apart, so that other calls do not pay for it.

import * as Effect from "effect/Effect";
import { type CairnError, toCairnError } from "../../projections/kernel/errors.js";
import type { OpenOptions } from "../engine/open.js";
import { observeCall, type ShellCall } from "../features/check/observed.js";
import { FEATURES } from "../features.js";
import { CurrentLedger, openContext } from "../operation/context.js";

/** A failure is returned, since the hook's bundle would not recognise this one's errors. */
export async function observe(options: OpenOptions, call: ShellCall): Promise<CairnError | null> {
  try {
    const context = openContext(options, FEATURES);
    await Effect.runPromise(Effect.provideService(observeCall(call), CurrentLedger, context)).finally(() =>
      context.journal.close(),
    );
    return null;
  } catch (thrown) {
    return toCairnError(thrown);
  }
}
