import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE_ROOT } from "./scratch.js";

/** Public test vectors, which are kept beside the repository and not in it. */
const DATA = process.env.CAIRN_TEST_DATA ?? join(PACKAGE_ROOT, "../shared/data");

/** Tests that need them are skipped without them, except where that would hide a gap. */
export const lacksPublicData = !existsSync(DATA) && process.env.CAIRN_TEST_NO_SKIPS === undefined;

export const publicPath = (path) => join(DATA, path);

export const publicJson = (path) => JSON.parse(readFileSync(publicPath(path), "utf8"));
