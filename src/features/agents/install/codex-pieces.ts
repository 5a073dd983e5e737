// Cairn's entries in Codex's `config.toml`. They have no markers, since Codex rewrites this file and may put its own
// table between them.
import { homedir } from "node:os";
import { sep } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { parse, stringify, TomlError } from "smol-toml";
import { type JsonRecord, objectOf } from "../../../../projections/kernel/json.js";
import { refusal } from "../../../platform/files.js";
import { lineEndOf } from "../../../platform/text-file.js";
import type { Piece } from "./piece.js";
import { withoutParagraph, withParagraph } from "./text-pieces.js";

/** These run without approval. `check` must not: the server is outside the sandbox, and the agent can edit a test. */
const RECORDING_TOOLS = ["decision", "handoff", "memory", "note", "task", "workflow"];
const OUR_TABLE = /^\[mcp_servers\.cairn(?:\.[^\]\n]+)?\][^\r\n]*(?:\r?\n(?![ \t]*[[#\r\n])[^\r\n]+)*/m;
const SANDBOX = "sandbox_workspace_write";
const SANDBOX_HEADER = /^[ \t]*\[sandbox_workspace_write\][^\r\n]*/m;
const ROOTS_OPENING = /\bwritable_roots[ \t]*=[ \t]*\[/g;

export function codexServerPiece(path: string, command: readonly string[]): Piece {
  const bare = { command: command[0], args: command.slice(1) };
  const approvals = RECORDING_TOOLS.map((tool) => `tools.${tool}.approval_mode = "approve"`);
  const body = [stringify(bare).trim(), ...approvals].join("\n");
  /** Our server, and everything else. */
  const split = (text: string): [unknown, JsonRecord] => {
    const { mcp_servers, ...rest } = parsed(path, text);
    const { cairn, ...servers } = objectOf(mcp_servers);
    return [cairn, { ...rest, servers }];
  };
  const state: Piece["state"] = (text) => {
    const [found] = split(text);
    if (found === undefined) return "missing";
    if (isDeepStrictEqual(found, bare)) return "incomplete";
    return isDeepStrictEqual(found, parsed(path, body)) ? "installed" : "changed";
  };
  const take = (text: string): string => {
    let left = text;
    for (let table = OUR_TABLE.exec(left); table !== null; table = OUR_TABLE.exec(left))
      left = withoutParagraph(left, table.index, table.index + table[0].length);
    if (isDeepStrictEqual(split(left), [undefined, split(text)[1]])) return left;
    throw refusal(path, "has Cairn's server in a form of its own", "Remove mcp_servers.cairn by hand.");
  };
  const put = (text: string): string => {
    if (state(text) === "incomplete") return put(take(text));
    if (state(text) !== "missing") return text;
    const added = withParagraph(text, `[mcp_servers.cairn]\n${body}`);
    parsed(`${path}, with a table [mcp_servers.cairn] added,`, added);
    return added;
  };
  return { part: "mcp", path, command, state, put, take };
}

/**
 * Lets the sandbox write to the ledger. The path is absolute, since one that leads through `.git` stops every command
 * in a linked worktree. Codex passes over it on a machine that has no such repository.
 */
export function codexSandboxPiece(path: string, ledger: string): Piece {
  const root = ledger.startsWith(homedir() + sep) ? `~/${ledger.slice(homedir().length + 1)}` : ledger;
  const item = JSON.stringify(root);
  const line = `writable_roots = [${item}]`;
  /** The writable roots, and everything else. */
  const split = (text: string): [unknown[], JsonRecord] => {
    const { [SANDBOX]: table, ...rest } = parsed(path, text);
    const { writable_roots: roots = [], ...others } = objectOf(table);
    return [[roots].flat(), { ...rest, others }];
  };
  /** The first of the edits that changes the roots as wanted, and nothing else. */
  const firstThatFits = (
    text: string,
    edits: readonly string[],
    roots: readonly unknown[],
  ): string | undefined => {
    const wanted = [roots, split(text)[1]];
    return edits.find((edited) => isToml(edited) && isDeepStrictEqual(split(edited), wanted));
  };
  const refuse = (step: string): never => {
    throw refusal(path, `has ${SANDBOX} in a form of its own`, `${step} its writable_roots by hand: ${item}`);
  };
  const state: Piece["state"] = (text) => (split(text)[0].includes(root) ? "installed" : "missing");
  return {
    part: "sandbox",
    path,
    state,
    put: (text) => {
      if (state(text) === "installed") return text;
      const edits = [
        ...Array.from(text.matchAll(ROOTS_OPENING), ({ 0: opening, index }) =>
          [text.slice(0, index), opening, item, ", ", text.slice(index + opening.length)].join(""),
        ),
        text.replace(SANDBOX_HEADER, (header) => header + lineEndOf(text) + line),
        withParagraph(text, `[${SANDBOX}]\n${line}`),
      ];
      return firstThatFits(text, edits, [root, ...split(text)[0]]) ?? refuse("Add this to");
    },
    take: (text) => {
      const table = `[${SANDBOX}]${lineEndOf(text)}${line}`;
      const start = text.indexOf(table);
      const edits = [
        ...(start === -1 ? [] : [withoutParagraph(text, start, start + table.length)]),
        ...[lineEndOf(text) + line, `${item}, `, `${item},`, item].map((part) => text.replace(part, "")),
      ];
      const others = split(text)[0].filter((other) => other !== root);
      return firstThatFits(text, edits, others) ?? refuse("Remove this from");
    },
  };
}

function isToml(text: string): boolean {
  try {
    parse(text, { integersAsBigInt: "asNeeded" });
    return true;
  } catch {
    return false;
  }
}

/** A copy, since the parser's objects have no prototype, which would make them unequal to any other. */
function parsed(subject: string, text: string): JsonRecord {
  try {
    return structuredClone(parse(text, { integersAsBigInt: "asNeeded" }));
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const problem = error.message.replace(/^Invalid TOML document: |\n.*/gs, "");
    throw refusal(subject, `is not valid TOML at line ${error.line}, column ${error.column}: ${problem}`);
  }
}
