// Which operations are tools. Every tool costs an agent tokens before it has done any work, so the default is small.

import { CairnError } from "../../projections/kernel/errors.js";
import { suggest } from "../../projections/kernel/nearest.js";
import type { Feature } from "../operation/feature.js";
import { fieldNames, type McpHints, type Operation } from "../operation/operation.js";

/** An operation, and the fields that a caller may give. */
export interface ToolAction {
  readonly name: string;
  readonly operation: Operation;
  readonly fields: readonly string[];
}

/** With several actions, the caller picks one in the field `action`. */
export interface Tool {
  readonly name: string;
  readonly actions: readonly ToolAction[];
}

/** An agent must not speak in a person's name. */
const WITHHELD_FIELDS = ["by"];

function toolName(command: string): string {
  return command
    .trim()
    .toLowerCase()
    .replace(/[\s.-]+/g, "_");
}

/** `extras` name further operations, their groups, or `all`. Each becomes a tool of its own. */
export function toolsOf(
  features: readonly Feature[],
  operations: readonly Operation[],
  extras: readonly string[],
): Tool[] {
  const tools = new Map<string, Tool>();
  for (const [name, wanted] of features.flatMap((feature) => Object.entries(feature.tools ?? {}))) {
    const actions = Object.entries(wanted).map(([command, fields]) => {
      const operation = operations.find((candidate) => candidate.name === command) as Operation;
      return {
        name: toolName(command).replace(`${name}_`, ""),
        operation,
        fields: fields.split(" ").filter(Boolean),
      };
    });
    tools.set(name, { name, actions });
  }
  const named = extras.map(toolName);
  for (const operation of named.flatMap((extra) => operationsNamed(extra, operations))) {
    const name = toolName(operation.name);
    const byNameOnly = named.includes(name) ? [] : (mcpHints(operation).without ?? []);
    const withheld = [operation.cli?.trailing, ...WITHHELD_FIELDS, ...byNameOnly];
    const fields = fieldNames(operation).filter((field) => !withheld.includes(field));
    tools.set(name, { name, actions: [{ name, operation, fields }] });
  }
  return [...tools.values()];
}

export function mcpHints({ mcp }: Operation): McpHints {
  return typeof mcp === "object" ? mcp : {};
}

function operationsNamed(wanted: string, operations: readonly Operation[]): Operation[] {
  // Tools cannot be given a command to run, so an operation that takes one is offered only if it sets `mcp`.
  const possible = operations.filter(({ mcp, cli }) => mcp || !(cli?.trailing || cli?.runsUntilStopped));
  const found = possible.filter(
    ({ name, mcp }) =>
      toolName(name) === wanted || (mcp && (wanted === "all" || name.startsWith(`${wanted} `))),
  );
  if (found.length > 0) return found;
  const names = possible.map(({ name }) => toolName(name));
  throw new CairnError("NOT_FOUND", `There is no tool or group "${wanted}".`, suggest(wanted, names));
}
