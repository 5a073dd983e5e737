import { existsSync } from "node:fs";
import { readForSearch } from "../../../platform/files.js";
import type { Piece } from "./piece.js";
import { blockPiece } from "./text-pieces.js";

const MARKERS = { begin: "<!-- cairn:begin -->", end: "<!-- cairn:end -->" };

/** Laid out as Prettier and markdownlint want it at their defaults. */
const INSTRUCTIONS = `Work here is recorded with Cairn. Use its MCP tools, or the \`cairn\` command
(\`node_modules/.bin/cairn\` if that is not on the path).

- With no Cairn brief, or after a compaction, get it with \`cairn resume\`.
- Phases need receipts to close. Run a check with \`cairn check NAME\`, or run its
  command from \`cairn.json\` with nothing added.
- Keep what the next agent should know with \`cairn note\`, and leave unfinished
  work with \`cairn handoff\`.`;

/** Claude Code reads AGENTS.md only while there is no CLAUDE.md, so a new one must not hide it. */
const IMPORT = "@AGENTS.md";

const IMPORTING = new RegExp(String.raw`${MARKERS.begin}\s+(?:#+ Cairn\s+)?@AGENTS\.md`);

/** `paths` are the files that the agent reads, by its order of preference. `fresh` is for when none exists. */
export function instructionsPiece(paths: readonly string[], fresh: string, mayHide = false): Piece {
  const existing = paths.filter((path) => existsSync(path));
  const path = existing.find((file) => readForSearch(file).includes(MARKERS.begin)) ?? existing[0] ?? fresh;
  const text = readForSearch(path);
  const imports = (mayHide && existing.length === 0) || IMPORTING.test(text);
  const isFirst = text.trim() === "" || text.trimStart().startsWith(MARKERS.begin);
  const paragraphs = [isFirst ? "# Cairn" : "## Cairn", ...(imports ? [IMPORT] : []), INSTRUCTIONS];
  return blockPiece("instructions", path, MARKERS, `\n${paragraphs.join("\n\n")}\n`);
}
