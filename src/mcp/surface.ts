// Which operations are tools. Every tool costs an agent tokens before it has done any work, so the default is small.
import { CairnError } from "../../projections/kernel/errors.js";
import { suggest } from "../../projections/kernel/nearest.js";
import type { Operation } from "../operation/operation.js";

/** An operation, and those of its fields that a caller may give. */
export interface Action {
  readonly name: string;
  readonly operation: Operation;
  readonly fields: readonly string[];
}

/** With several actions, the caller picks one in the field `action`. */
export interface Tool {
  readonly name: string;
  readonly actions: readonly Action[];
}

/** By tool, then by operation: its fields. */
const DEFAULT_TOOLS: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  resume: { resume: "budget workflow" },
  status: { status: "workflow" },
  workflow: {
    start: "goal plan",
    "phase start": "id workflow",
    "phase commit": "id summary why override workflow",
    "phase block": "id reason workflow",
    finish: "summary next override workflow",
  },
  check: { check: "name workflow" },
  note: { note: "text files risks workflow" },
  handoff: { handoff: "summary next files risks workflow" },
  recall: { recall: "query limit" },
  decision: { "decision ask": "question options recommend blocking", "decision record": "title reason" },
  memory: { "memory propose": "text kind files" },
  task: {
    "task ready": "",
    "task add": "title description dependsOn",
    "task claim": "id",
    "task next": "",
    "task renew": "id",
    "task complete": "id summary",
    "task fail": "id reason",
  },
};

/**
 * What `all`, or a group's name, adds. The rest erase, approve, run programs, or read or write a path that
 * the caller chooses, so each must be asked for by its whole name. So must any operation that is added later.
 */
const HARMLESS = new RegExp(
  `^(?:${[
    "start|finish|check|output|note|handoff|status|resume|log|verify|recall|guard|changes",
    "(?:workflow|phase|message|file) \\w+",
    "decision (?:record|supersede|ask|withdraw|wait|list|show)",
    "memory (?:propose|list|show)",
    "task (?!worktree$)\\w+",
    "graph (?:list|symbol|callers|imports|importers|neighbours|path|impact|mermaid|findings|trace|intent)",
    "pack (?:get|list|stats)",
  ].join("|")})$`,
);

/** An agent must not speak in a person's name. */
const WITHHELD_FIELDS = ["by"];

export function toolName(words: string): string {
  return words
    .trim()
    .toLowerCase()
    .replace(/[\s.-]+/g, "_");
}

/** `extras` name further operations, their groups, or `all`. Each becomes a tool of its own, with all its fields. */
export function toolsOf(operations: readonly Operation[], extras: readonly string[]): Tool[] {
  const tools = new Map<string, Tool>();
  for (const [name, wanted] of Object.entries(DEFAULT_TOOLS)) {
    const actions = Object.entries(wanted).map(([words, fields]) => {
      const operation = operations.find((candidate) => candidate.name === words) as Operation;
      const verb = toolName(words).replace(`${name}_`, "");
      return { name: verb, operation, fields: fields.split(" ").filter(Boolean) };
    });
    tools.set(name, { name, actions });
  }
  for (const operation of extras.flatMap((extra) => operationsNamed(toolName(extra), operations))) {
    const name = toolName(operation.name);
    const fields = Object.keys((operation.input as unknown as { fields: object }).fields).filter(
      (field) => field !== operation.cli?.trailing && !WITHHELD_FIELDS.includes(field),
    );
    tools.set(name, { name, actions: [{ name, operation, fields }] });
  }
  return [...tools.values()];
}

function operationsNamed(wanted: string, operations: readonly Operation[]): Operation[] {
  // No tool takes a command. `check` is of use without one, since cairn.json has them.
  const possible = operations.filter(
    ({ name, cli }) => name === "check" || !(cli?.trailing || cli?.runsUntilStopped),
  );
  const found = possible.filter(({ name }) => {
    const isInGroup = wanted === "all" || name.startsWith(`${wanted} `);
    return toolName(name) === wanted || (isInGroup && HARMLESS.test(name));
  });
  if (found.length > 0) return found;
  const names = possible.map(({ name }) => toolName(name));
  throw new CairnError("NOT_FOUND", `There is no tool or group "${wanted}".`, suggest(wanted, names));
}
