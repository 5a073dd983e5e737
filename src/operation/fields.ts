// Input fields that several operations share, and the helpers that give a field its line of help.

import * as Schema from "effect/Schema";
import { Text, Texts, TimeoutSeconds } from "../../projections/shared/schema.js";

export function text(description: string): Schema.String {
  return Text.annotate({ description });
}

export function optionalText(description: string): Schema.optional<Schema.String> {
  return Schema.optional(text(description));
}

export function list(description: string): Schema.optional<Schema.$Array<Schema.String>> {
  return Schema.optional(Texts.annotate({ description }));
}

export function flag(description: string): Schema.optional<Schema.Boolean> {
  return Schema.optional(Schema.Boolean.annotate({ description }));
}

export function count(description: string): Schema.optional<Schema.Int> {
  return Schema.optional(Schema.Int.check(Schema.isGreaterThan(0)).annotate({ description }));
}

export function point(description: string): Schema.Union<readonly [Schema.String, Schema.Date]> {
  return Schema.Union([Text, Schema.Date]).annotate({ description });
}

export function time(description: string): Schema.optional<ReturnType<typeof point>> {
  return Schema.optional(point(description));
}

export const workflow = optionalText("the workflow's id or branch (default: this worktree's)");
export const at = time("as of an event id or a time");
export const files = list("a file that it concerns");
export const risks = list("a risk that the next agent should know");

export function seconds(description: string): Schema.optional<typeof TimeoutSeconds> {
  return Schema.optional(TimeoutSeconds.annotate({ description }));
}

export const by = optionalText("the person whose answer this is (default: the actor)");
