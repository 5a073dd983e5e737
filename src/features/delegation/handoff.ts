// `handoff`, with the terms of an assignment. The rest of delegation is loaded only if some are given.

import type * as Schema from "effect/Schema";
import type { Handoff } from "../../../projections/handoff/state.js";
import { attempt, type OpGen } from "../../operation/context.js";
import { type files, list, optionalText, type workflow } from "../../operation/fields.js";
import { defineOperation, describedAs } from "../../operation/operation.js";
import type { Recorded } from "../../operation/recorded.js";
import { handoffFields, handoff as plainHandoff } from "../handoff/handoff.js";
import type { HandoffPack } from "./pack.js";

export const termsFields = {
  to: optionalText("the agent or worker that is to take the work"),
  proofs: list("a check that must pass, besides those that are required"),
  acceptance: list("something that must hold when it is done (default: the phase's)"),
  context: list("a document to read first (default: the manifest's hot ones)"),
};

export type TermsInput = Schema.Struct.Type<
  typeof termsFields & { files: typeof files; workflow: typeof workflow }
>;

export const handoff = defineOperation({
  ...describedAs(plainHandoff),
  input: { ...handoffFields, ...termsFields },
  *run(input): OpGen<Recorded & Handoff & { readonly pack?: HandoffPack }> {
    if (!Object.keys(termsFields).some((name) => input[name as keyof typeof input]))
      return yield* plainHandoff.run(input);
    return yield* (yield* attempt(() => import("./pack.js"))).handOver(input);
  },
  text: (written, input) =>
    [plainHandoff.text(written, input), ...(written.pack ? ["", written.pack.prompt] : [])].join("\n"),
});
