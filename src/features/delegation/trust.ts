import * as Schema from "effect/Schema";
import { decisionIndex } from "../../../projections/decisions/state.js";
import { workerNamed } from "../../../projections/delegation/policy.js";
import { delegation, type Run, runNamed } from "../../../projections/delegation/state.js";
import {
  describeTrust,
  requestTrust,
  reviewRun,
  type Trust,
  trustOf,
} from "../../../projections/delegation/trust.js";
import { oneLine } from "../../../projections/kernel/text.js";
import type { States } from "../../engine/replay/journal.js";
import { timeAt } from "../../operation/clock.js";
import { fail, type OpGen, query, setting, transact } from "../../operation/context.js";
import { at, by, flag, optionalText, text } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { type Recorded, recorded, withRedactions } from "../../operation/recorded.js";
import { offerInPerson } from "../decisions/questions.js";
import { confirmed, decisionReviewer } from "../decisions/steps.js";
import { delegationPolicy, pairingOf } from "./settings.js";

export const review = defineOperation({
  name: "delegate review",
  description: "Accept a worker's run, or reject it, which also ends the trust in that worker",
  example: 'cairn delegate review ID accept --reason "The page is right"',
  input: {
    id: text("the run's receipt"),
    verdict: Schema.Literals(["accept", "reject"]).annotate({ description: "accept or reject" }),
    reason: optionalText("why, for the record"),
    by,
  },
  cli: { positional: ["id", "verdict"] },
  *run(input): OpGen<Recorded & { readonly run: Run }> {
    const finding = query({ delegation }, (states) => runNamed(states.delegation, input.id));
    const { worker, task } = yield* finding;
    const verdict = `${input.verdict}ed` as const;
    const reviewer = yield* confirmed(
      yield* decisionReviewer(input.by),
      `Should this run of ${worker} be ${verdict}?\n${task}`,
    );
    const written = yield* transact({ delegation }, (states) =>
      reviewRun(runNamed(states.delegation, input.id), verdict, reviewer, input.reason ?? null),
    );
    return { ...recorded(written), run: yield* finding };
  },
  text: (reviewed) => withRedactions(reviewed, `Run ${reviewed.run.id} is ${reviewed.run.review?.verdict}.`),
});

export const trust = defineOperation({
  name: "delegate trust",
  description: "Show how far each worker is trusted with each kind of work",
  example: "cairn delegate trust --request",
  input: {
    worker: optionalText("only this worker"),
    request: flag("ask a person to grant what has been earned"),
    at,
  },
  cli: { positional: ["worker"] },
  *run(input): OpGen<{ readonly trust: readonly Trust[] }> {
    const policy = yield* setting(delegationPolicy);
    const workers = input.worker === undefined ? policy.workers : [workerNamed(policy, input.worker)];
    const pairings = workers.flatMap((worker) => worker.kinds.map((kind) => pairingOf(worker, kind)));
    if (input.request && input.at !== undefined)
      return yield* fail("INVALID_INPUT", "Trust cannot be asked for in the past.", "Leave out --at.");
    const views = { delegation, decisionIndex };
    const trustAt = (states: States<typeof views>, now: string): Trust[] =>
      pairings.map((pairing) => trustOf(states, pairing, policy, now));
    const looking = query(views, (states) => trustAt(states, timeAt(input.at)), input.at);
    if (input.request) {
      yield* transact(views, (states, moment) => requestTrust(trustAt(states, moment.now), policy, moment));
      for (const { state, question } of yield* looking)
        if (state === "requested") yield* offerInPerson(question as string);
    }
    return { trust: yield* looking };
  },
  text: (found) =>
    found.trust.map((one) => oneLine(describeTrust(one))).join("\n") || "cairn.json declares no worker.",
});
