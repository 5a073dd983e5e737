import { existsSync } from "node:fs";
import { readForSearch } from "../../../platform/files.js";
import type { Piece } from "./piece.js";
import { blockPiece } from "./text-pieces.js";

const MARKERS = { begin: "<!-- cairn:begin -->", end: "<!-- cairn:end -->" };

const INSTRUCTIONS = `## Cairn

Work here is recorded with Cairn. Use its MCP tools, or the \`cairn\` command (\`node_modules/.bin/cairn\` if that is not on the path).

- If you have no Cairn brief, or your context was compacted, get it with \`cairn resume\`.
- Run checks with \`cairn check NAME\`. Only that leaves a receipt, and phases need receipts to close.
- Keep what the next agent should know with \`cairn note\`, and leave unfinished work with \`cairn handoff\`.`;

/** Claude Code reads AGENTS.md only while there is no CLAUDE.md, so a new one must not hide it. */
const WITH_IMPORT = `@AGENTS.md\n\n${INSTRUCTIONS}`;

const IMPORTING = new RegExp(String.raw`${MARKERS.begin}\s+@AGENTS\.md`);

/** `paths` are the files that the agent reads, by its order of preference. `fresh` is for when none exists. */
export function instructionsPiece(paths: readonly string[], fresh: string, mayHide = false): Piece {
  const existing = paths.filter((path) => existsSync(path));
  const path = existing.find((file) => readForSearch(file).includes(MARKERS.begin)) ?? existing[0] ?? fresh;
  const imports = (mayHide && existing.length === 0) || IMPORTING.test(readForSearch(path));
  return blockPiece("instructions", path, MARKERS, imports ? WITH_IMPORT : INSTRUCTIONS);
}
