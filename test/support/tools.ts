import { join } from "node:path";

/** The folder of `actionlint`, `shellcheck`, `pwsh` and a git that has reftable. */
export const TOOLS = process.env.CAIRN_TEST_TOOLS;

/** Tests that need them are skipped without them, except where that would hide a gap. */
export const lacksTools = TOOLS === undefined && process.env.CAIRN_TEST_NO_SKIPS === undefined;

export const toolPath = (name) => join(TOOLS, name);
