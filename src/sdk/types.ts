// Types that the Promise API and the Effect API share.

import type { BUILT_IN_EVENTS } from "../../projections/catalog.js";
import type { NoteAdded } from "../../projections/handoff/events.js";
import type { CheckRequest } from "../features/check/run.js";
import type { FEATURES } from "../features.js";
import type { Merged } from "../operation/feature.js";
import type { answers } from "./features.js";

export type Readable<Definition> = Definition | (typeof BUILT_IN_EVENTS)[number];
export type Appendable<Definition> = Definition | typeof NoteAdded;

type Declared<Part extends "commands" | "wraps"> = Merged<NonNullable<(typeof FEATURES)[number][Part]>>;

/** The operations of every feature, nested as the methods are. */
export type Operations = Omit<Declared<"commands">, keyof Declared<"wraps">> &
  Declared<"wraps"> &
  NonNullable<(typeof answers)["commands"]>;

/** An operation whose fields are all optional needs no argument. */
export type InputArgument<Input> = Record<never, never> extends Input ? [input?: Input] : [input: Input];

/** With a name or a command, `check` runs that one check. */
export type OneCheck = CheckRequest & { readonly workflow?: string | undefined } & (
    | { readonly name: string }
    | { readonly command: readonly string[] }
  );
