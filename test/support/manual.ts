import { readFileSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { filesUnder, PACKAGE_ROOT } from "./scratch.js";

export const pagesUnder = (folder) =>
  filesUnder(join(PACKAGE_ROOT, folder))
    .filter((path) => path.endsWith(".md"))
    .map((path) => relative(PACKAGE_ROOT, path).replaceAll(sep, "/"));

export const PAGES = ["README.md", ...pagesUnder("docs")];

export const textOf = (page) => readFileSync(join(PACKAGE_ROOT, page), "utf8");
