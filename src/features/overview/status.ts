import { printable } from "../../../projections/kernel/text.js";
import { type Status, statusText } from "../../../projections/overview/status.js";
import type { Continuity } from "../../../projections/peers/continuity.js";
import { attempt, type Steps, workspace } from "../../operation/context.js";
import { at, flag, workflow } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { standing } from "./progress.js";

export const status = defineOperation({
  name: "status",
  description: "Show where the work stands, and the one thing to do next",
  example: "cairn status",
  input: { workflow, at, continuity: flag("print it as snipara.companion.continuity.v1, for editors") },
  *run(input): Steps<Status & { readonly continuity?: Continuity }> {
    const here = yield* workspace;
    const found = (yield* standing(here, input)).status;
    if (!input.continuity) return found;
    const { continuityFor } = yield* attempt(() => import("../peers/continuity.js"));
    return { ...found, continuity: yield* continuityFor(here, found, input.at) };
  },
  text: (found) =>
    found.continuity ? printable(JSON.stringify(found.continuity, null, 2)) : statusText(found),
});
