// The terms of an assignment. `handoff` loads this, so it imports nothing more.
import type * as Schema from "effect/Schema";
import { type files, list, optionalText, type workflow } from "../../operation/fields.js";

export const termsFields = {
  to: optionalText("the agent or worker that is to take the work"),
  proofs: list("a check that must pass, besides those that are required"),
  acceptance: list("something that must hold when it is done (default: the phase's)"),
  context: list("a document to read first (default: the manifest's hot ones)"),
};

export type TermsInput = Schema.Struct.Type<
  typeof termsFields & { files: typeof files; workflow: typeof workflow }
>;
