import { printable } from "../../../projections/kernel/text.js";
import { type Status, statusText } from "../../../projections/overview/status.js";
import type { Continuity } from "../../../projections/peers/continuity.js";
import { attempt, type OpGen } from "../../operation/context.js";
import { flag } from "../../operation/fields.js";
import { defineOperation, describedAs } from "../../operation/operation.js";
import { status as plainStatus, statusFields } from "../overview/status.js";

export const status = defineOperation({
  ...describedAs(plainStatus),
  input: { ...statusFields, continuity: flag("print it as snipara.companion.continuity.v1, for editors") },
  *run(input): OpGen<Status & { readonly continuity?: Continuity }> {
    const found = yield* plainStatus.run(input);
    if (!input.continuity) return found;
    const { continuityFor } = yield* attempt(() => import("./export.js"));
    return { ...found, continuity: yield* continuityFor(found, input.at) };
  },
  text: (found) =>
    found.continuity ? printable(JSON.stringify(found.continuity, null, 2)) : statusText(found),
});
