import { type Status, statusText } from "../../../projections/overview/status.js";
import { at, workflow } from "../fields.js";
import { defineOperation } from "../operation.js";
import { type Steps, workspace } from "../session.js";
import { standing } from "../standing.js";

export const status = defineOperation({
  name: "status",
  description: "Show where the work stands, and the one thing to do next",
  example: "cairn status",
  input: { workflow, at },
  *run(input): Steps<Status> {
    return (yield* standing(yield* workspace, input)).status;
  },
  text: statusText,
});
