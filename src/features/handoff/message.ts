// What notes and handoffs have in common.
import * as Schema from "effect/Schema";
import { Attention } from "../../../projections/handoff/events.js";
import { files, risks, workflow } from "../../operation/fields.js";

const attention = Schema.optional(Attention.annotate({ description: "what the reader is asked to do" }));

export const messageFields = { files, risks, attention, workflow };
