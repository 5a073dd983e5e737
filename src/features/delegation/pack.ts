import { packMarkdown } from "../../../projections/delegation/assignment.js";
import { HandoffPacked } from "../../../projections/delegation/events.js";
import type { Handoff } from "../../../projections/handoff/state.js";
import { CairnError } from "../../../projections/kernel/errors.js";
import { currentPhase } from "../../../projections/workflow/phases.js";
import { record, type Steps, workspace } from "../../operation/context.js";
import type { Recorded } from "../../operation/recorded.js";
import { type Audited, auditorAt } from "./assignment.js";
import type { TermsInput } from "./fields.js";

/** `prompt` is all of it as Markdown. */
export type HandoffPack = Audited & { readonly to: string; readonly prompt: string };

/** Writes a handoff with its terms. They are worked out first, so that a refusal leaves nothing behind. */
export function* handOver(
  input: TermsInput,
  write: () => Steps<Recorded & Handoff>,
): Steps<Recorded & Handoff & { readonly pack: HandoffPack }> {
  if (input.to === undefined)
    throw new CairnError("INVALID_INPUT", "The terms have no receiver.", "Add --to AGENT.");
  const { workflow, audit } = yield* auditorAt(yield* workspace, input);
  const audited = audit(workflow && currentPhase(workflow));
  const handoff = yield* write();
  const { scope, proofs, acceptance, context } = audited;
  const terms = { handoff: handoff.id, to: input.to, scope, proofs, acceptance, context };
  const { event, redactions } = yield* record(HandoffPacked, terms);
  const { handoff: _, ...stored } = event.data;
  const pack = { ...audited, ...stored, task: handoff.next };
  return {
    ...handoff,
    redactions: handoff.redactions + redactions,
    pack: { ...pack, prompt: packMarkdown(pack.to, pack, pack) },
  };
}
