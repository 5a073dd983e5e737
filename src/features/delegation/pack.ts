import { packMarkdown } from "../../../projections/delegation/assignment.js";
import { HandoffPacked } from "../../../projections/delegation/events.js";
import { HandoffRecorded } from "../../../projections/handoff/events.js";
import { type Handoff, handoffOf } from "../../../projections/handoff/state.js";
import { draft, type EventOf } from "../../../projections/kernel/event.js";
import { currentPhase } from "../../../projections/workflow/phases.js";
import { fail, type OpGen, transact, workspace } from "../../operation/context.js";
import type { Recorded } from "../../operation/recorded.js";
import { type HandoffInput, handoffData } from "../handoff/handoff.js";
import { type Audited, auditorAt } from "./assignment.js";
import type { TermsInput } from "./handoff.js";

/** `prompt` is all of it as Markdown. */
export type HandoffPack = Audited & { readonly to: string; readonly prompt: string };

/** Records a handoff and its terms in one commit. */
export function* handOver(
  input: TermsInput & HandoffInput,
): OpGen<Recorded & Handoff & { readonly pack: HandoffPack }> {
  if (input.to === undefined)
    return yield* fail("INVALID_INPUT", "The terms have no receiver.", "Add --to AGENT.");
  const { workflow, audit } = yield* auditorAt(yield* workspace, input);
  const audited = audit(workflow && currentPhase(workflow));
  const data = yield* handoffData(input);
  const { scope, proofs, acceptance, context } = audited;
  const terms = { to: input.to, scope, proofs, acceptance, context };
  const { events, redactions } = yield* transact({}, (_, { idAt }) => [
    draft(HandoffRecorded, data),
    draft(HandoffPacked, { handoff: idAt(0), ...terms }),
  ]);
  const [recorded, packed] = events as [EventOf<typeof HandoffRecorded>, EventOf<typeof HandoffPacked>];
  const handoff = handoffOf(recorded);
  const { handoff: _, ...stored } = packed.data;
  const pack = { ...audited, ...stored, task: handoff.next };
  return { ...handoff, redactions, pack: { ...pack, prompt: packMarkdown(pack) } };
}
