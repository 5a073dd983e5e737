import * as Schema from "effect/Schema";
import { testLeak } from "../../../projections/context/decide.js";
import { LeakSeverity } from "../../../projections/context/events.js";
import { MemoryScope } from "../../../projections/context/manifest.js";
import { type Readiness, readinessOf, recordUse } from "../../../projections/context/readiness.js";
import { contextIndex } from "../../../projections/context/state.js";
import { requireCheckName } from "../../../projections/evidence/checks.js";
import { freshReceipt, judgeCheck } from "../../../projections/evidence/decide.js";
import { counted } from "../../../projections/kernel/text.js";
import { idIn, sheet } from "../../../projections/shared/rendering.js";
import { attempt, type OpGen, query, redactor, transact, workspace } from "../../operation/context.js";
import { at, count, flag, list, optionalText, text } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { type Recorded, recorded, withRedactions } from "../../operation/recorded.js";
import { evidenceAt } from "../evidence/evidence.js";
import { requireManifest } from "./manifest.js";
import { resolveFor, taskFields } from "./resolve.js";

export const record = defineOperation({
  name: "context record",
  description: "Record what an agent made of its context in one task",
  example: 'cairn context record "Add login" --source AGENTS.md --missing-capability none',
  input: {
    ...taskFields,
    sources: list("a document that was used"),
    memoryIds: list("a memory that was used"),
    tokens: count("how many tokens of context were spent"),
    benefits: list("something that the context helped with"),
    leak: optionalText("context that the agent should not have had"),
    severity: Schema.optional(LeakSeverity.annotate({ description: "of the leak (default: high)" })),
    missingCapability: optionalText('what the agent lacked, or "none"'),
    promotions: Schema.optional(
      Schema.Array(MemoryScope).annotate({
        description: "a scope for which it proposes memory: agent, role or project",
      }),
    ),
    proof: optionalText("a check that has passed on the result"),
  },
  cli: { positional: ["task"] },
  *run(input): OpGen<Recorded> {
    const here = yield* workspace;
    const { task, benefits = [], leak: leaked = null, missingCapability = null } = input;
    const given = yield* resolveFor(here, input);
    const redacting = yield* redactor;
    const use = {
      manifest: given.manifest,
      agent: given.agent.name,
      roles: given.agent.roles,
      memories: (input.memoryIds ?? []).map(idIn),
      receipt: input.proof === undefined ? null : freshReceipt(input.proof, yield* evidenceAt(here, null)),
      leak: input.severity ?? (leaked === null ? null : "high"),
      tokens: input.tokens ?? null,
      promotions: input.promotions ?? [],
      sources: (input.sources ?? []).map((path) => here.pathInTree(path)),
      ...redacting.value({ task, benefits, leaked, missingCapability }),
    } as const;
    const written = recorded(
      yield* transact({ contextIndex }, (states) => recordUse(states.contextIndex, use, given)),
    );
    return { ...written, redactions: written.redactions + redacting.count };
  },
  text: (written) => withRedactions(written, `Recorded as ${written.id}. See: cairn context readiness`),
});

export const leak = defineOperation({
  name: "context leak",
  description: "Tie a task's leak to its regression test, which resolves it once it passes",
  example: "cairn context leak ID --check test",
  input: { id: text("the id of the task's evidence"), check: text("the check that holds the test") },
  cli: { positional: ["id"] },
  *run(input): OpGen<Recorded & { readonly isResolved: boolean }> {
    const status = judgeCheck(requireCheckName(input.check), yield* evidenceAt(yield* workspace, null));
    const written = yield* transact({ contextIndex }, (states) =>
      testLeak(states.contextIndex, input.id, status),
    );
    return { ...recorded(written), isResolved: written.result };
  },
  text: ({ isResolved }) =>
    isResolved ? "The leak is resolved." : "The leak has a test, which fails so far.",
});

export const readiness = defineOperation({
  name: "context readiness",
  description: "Say whether the evidence for this manifest is enough to rely on it",
  example: "cairn context readiness --enforce",
  input: { enforce: flag("exit 1 unless it is ready"), at },
  *run(input): OpGen<Readiness & { readonly isEnforced: boolean }> {
    const here = yield* workspace;
    const { hash, roles } = yield* attempt(() => requireManifest(here));
    const found = yield* query(
      { contextIndex },
      (states) => readinessOf(states.contextIndex, hash, Object.keys(roles)),
      input.at,
    );
    return { ...found, isEnforced: input.enforce ?? false };
  },
  text: ({ isReady, tasks, excluded, unmet }) => {
    const counts = `${counted(tasks, "task")}, ${excluded} excluded`;
    return sheet(`The manifest is ${isReady ? "ready" : "not ready"}: ${counts}.`, { Unmet: unmet });
  },
  exitStatus: ({ isReady, isEnforced }) => (isEnforced && !isReady ? 1 : 0),
});
