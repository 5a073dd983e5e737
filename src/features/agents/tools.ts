// What a tool call does, read from the names and arguments that the agents use.
import type { ToolKind } from "../../../projections/activity/events.js";
import { textOf, unpacked } from "../../../projections/kernel/json.js";
import { distinct } from "../../../projections/kernel/lists.js";
import { shellWords } from "../../../projections/kernel/text.js";

export interface ToolUse {
  readonly tool: string;
  readonly kind: ToolKind;
  readonly command: string | null;
  /** As the agent wrote them. */
  readonly files: readonly string[];
  /** Where it ran, if the call says. */
  readonly folder: string | null;
  /** An edit that a shell's script makes, which the counts of an import leave out. */
  readonly isScripted?: boolean;
}

const KINDS: readonly (readonly [ToolKind, RegExp])[] = [
  ["shell", /^(?:bash|powershell|(?:local_)?shell|(?:run_)?shell_command|exec_command|container\.exec)$/i],
  ["edit", /^(?:(?:multi|notebook)?edit|write(?:_file)?|(?:str)?replace|delete|(?:apply_?)?patch)$/i],
  ["read", /^(?:read(?:_file)?|notebookread|view_image)$/i],
];
const PATH_FIELDS = ["file_path", "notebook_path", "filePath", "absolute_path", "path"];
const PATCHED_FILE = /(?:^|\n)\*\*\* (?:(?:Add|Update|Delete) File|Move to): ([^\n]+)/g;

export function toolUse(name: unknown, given: unknown): ToolUse {
  const tool = textOf(name) ?? "unknown";
  const input = unpacked(given);
  const kind = KINDS.find(([, names]) => names.test(tool))?.[0] ?? "other";
  const folder = textOf(input.workdir ?? input.working_directory ?? input.dir_path ?? input.cwd);
  const use = { tool, kind, command: null, files: [], folder };
  if (kind === "other") return use;
  if (kind === "shell") {
    const command = commandLine(input.command ?? input.cmd);
    const isPatch = command !== null && /^\s*apply_patch\b/.test(command);
    if (!isPatch) return { ...use, command };
    const isScripted =
      tool !== "shell" || (Array.isArray(input.command) && input.command[0] !== "apply_patch");
    return { ...use, kind: "edit", files: patchedFiles(command), isScripted };
  }
  const path = PATH_FIELDS.map((field) => textOf(input[field])).find((text) => text !== null);
  const patch = textOf(input.command ?? input.input ?? input.patchText ?? input.patch ?? given) ?? "";
  return { ...use, files: path === undefined ? patchedFiles(patch) : [path] };
}

/** A list that only hands a script to a shell reads as that script, as a hook would report it. */
function commandLine(command: unknown): string | null {
  if (!Array.isArray(command)) return textOf(command);
  const args = command.filter((arg) => typeof arg === "string");
  if (args[0] === "apply_patch") return args.join("\n");
  return textOf(args.length === 3 && /^-(?:l?c|Command)$/.test(args[1] ?? "") ? args[2] : shellWords(args));
}

function patchedFiles(patch: string): string[] {
  return distinct([...patch.matchAll(PATCHED_FILE)].flatMap(([, path = ""]) => textOf(path.trim()) ?? []));
}

const HERE_DOCUMENT = /(?<!<)<<-?[ \t]{0,8}\\?(['"]?)([A-Za-z_][\w.-]{0,63})\1/;

/** A here-document is how a file gets written from a shell, and a file's content is never kept. */
export function withoutHereDocuments(command: string): string {
  let closing: string | undefined;
  const lines = command.split("\n").flatMap((line) => {
    if (closing === undefined) {
      closing = HERE_DOCUMENT.exec(line)?.[2];
      return closing === undefined ? line : [line, "…"];
    }
    if (line.trim() !== closing) return [];
    closing = undefined;
    return line;
  });
  return lines.join("\n");
}
