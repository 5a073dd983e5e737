import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import { describeGap, wavesOf } from "../../../projections/delegation/assignment.js";
import { Endpoint, workerNamed } from "../../../projections/delegation/policy.js";
import { routeOf, type WorkRoute, workKindOf } from "../../../projections/delegation/routing.js";
import { CairnError } from "../../../projections/kernel/errors.js";
import { sheet } from "../../../projections/shared/rendering.js";
import { currentPhase } from "../../../projections/workflow/phases.js";
import { type OpGen, setting, workspace } from "../../operation/context.js";
import { list, optionalText, workflow } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { type Audited, auditorAt } from "./assignment.js";
import { termsFields } from "./handoff.js";
import { delegationPolicy, kind } from "./settings.js";

/** The packages of one wave share no file, and depend only on earlier waves. */
export type WorkPackage = Audited & {
  readonly phase: string | null;
  readonly wave: number;
  readonly route: WorkRoute;
};

const files = list("a file, folder or pattern that the work may change");
const assignmentFields = {
  task: optionalText("what is to be done (default: the workflow's)"),
  files,
  ...termsFields,
  workflow,
};

function noTask(): CairnError {
  return new CairnError("NO_WORKFLOW", "There is no task, and no workflow is open.", 'Name one: --task "…"');
}

function auditFields({
  scope,
  proofs,
  acceptance,
  context,
  gaps,
}: Audited): Record<string, readonly string[]> {
  return { Scope: scope, Proof: proofs, "Done when": acceptance, Read: context, Gap: gaps.map(describeGap) };
}

function describeRoute({ worker, kind: work, risk, refused }: WorkRoute): string {
  const subject = risk === "unknown" ? "work that names no file" : `${work} work of ${risk} risk`;
  if (worker === null && refused.length === 0) return `This is ${subject}, and cairn.json declares no worker`;
  return `${worker ?? "No worker"} may take this ${subject}`;
}

export const audit = defineOperation({
  name: "delegate audit",
  description: "Say whether a task is ready to be handed to another agent, and what it lacks",
  example:
    'cairn delegate audit "Add login" --to codex --file src/login.ts --proof test --acceptance "It logs in"',
  input: assignmentFields,
  cli: { positional: ["task"] },
  *run(input): OpGen<Audited> {
    const auditor = yield* auditorAt(yield* workspace, input);
    const audited = auditor.audit(auditor.workflow && currentPhase(auditor.workflow));
    if (audited.task === "") return yield* Effect.fail(noTask());
    return audited;
  },
  text: (audited) => sheet(`${audited.task}: ${audited.verdict.replace("_", " ")}`, auditFields(audited)),
});

export const plan = defineOperation({
  name: "delegate plan",
  description: "Lay out the phases that are left, or one task, as bounded packages of work",
  example: "cairn delegate plan --to codex",
  input: assignmentFields,
  cli: { positional: ["task"] },
  *run(input): OpGen<{ readonly packages: readonly WorkPackage[] }> {
    const auditor = yield* auditorAt(yield* workspace, input);
    const isOneTask = (input.task ?? input.files) !== undefined || !auditor.workflow?.phases.length;
    if (auditor.workflow === null && input.task === undefined) return yield* Effect.fail(noTask());
    const waves = isOneTask || auditor.workflow === null ? [[null]] : wavesOf(auditor.workflow);
    const packages = waves.flatMap((phases, index) =>
      phases.map((phase) => {
        const { scope } = auditor.audit(phase);
        const route = routeOf({ kind: workKindOf(scope), scope }, auditor.policy);
        const audited = auditor.audit(phase, input.to ?? route.worker ?? undefined);
        return { ...audited, phase: phase?.id ?? null, wave: index + 1, route };
      }),
    );
    return { packages };
  },
  text: ({ packages }) =>
    packages
      .map((one) =>
        sheet(`Wave ${one.wave}: ${one.task} (${one.verdict.replace("_", " ")})`, {
          ...auditFields(one),
          Route: describeRoute(one.route),
        }),
      )
      .join("\n") || "No phase is left.",
});

export const route = defineOperation({
  name: "delegate route",
  description: "Recommend a worker for some work, within the policy in cairn.json",
  example: "cairn delegate route docs/guide.md --endpoint local",
  input: {
    files,
    kind,
    endpoints: Schema.optional(
      Schema.Array(Endpoint).annotate({ description: "only this type: local, self_hosted or cloud" }),
    ),
    worker: optionalText("only this worker"),
  },
  cli: { positional: ["files"] },
  *run(input): OpGen<WorkRoute> {
    const here = yield* workspace;
    const policy = yield* setting(delegationPolicy);
    const scope = (input.files ?? []).map((path) => here.pathInTree(path));
    const worker = input.worker && workerNamed(policy, input.worker).name;
    const work = { kind: input.kind ?? workKindOf(scope), scope };
    return routeOf(work, policy, { endpoints: input.endpoints, worker });
  },
  text: (found) =>
    sheet(`${describeRoute(found)}.`, {
      Refused: found.refused.map(({ worker, reason }) => `${worker}: ${reason}`),
    }),
});
