import runtime from "../features/runtime/feature.js";
import { FEATURES } from "../features.js";
import { defineFeature, type Feature, from } from "../operation/feature.js";

/** These answer in another person's name, so they are not commands, which an agent could run. */
export const answers = defineFeature({
  name: runtime.name,
  uses: runtime.uses,
  commands: { step: from(() => import("../features/runtime/answers.js"), "approve", "deny") },
});

/** The features whose operations are methods of a ledger, and of a run. */
export const OF_LEDGER: readonly Feature[] = [...FEATURES, answers];
export const OF_RUN: readonly Feature[] = [runtime, answers];
