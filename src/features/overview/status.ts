import { type Status, statusText } from "../../../projections/overview/status.js";
import { type OpGen, workspace } from "../../operation/context.js";
import { at, workflow } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { progressAt } from "./progress.js";

export const statusFields = { workflow, at };

export const status = defineOperation({
  name: "status",
  description: "Show where the work stands, and the one thing to do next",
  example: "cairn status",
  mcp: true,
  isReadOnly: true,
  input: statusFields,
  *run(input): OpGen<Status> {
    return (yield* progressAt(yield* workspace, input)).status;
  },
  text: statusText,
});
