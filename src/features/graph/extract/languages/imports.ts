// Python and Go. Only their imports are read.

import { posix } from "node:path";
import { fileId } from "../../../../../projections/graph/model.js";
import { isTestFile } from "../../../../../projections/graph/paths.js";
import { foldersAbove } from "../../../../../projections/shared/paths.js";
import { type Facts, fileNode, type Link } from "../facts.js";
import type { Modules } from "../modules.js";
import { lineCounter } from "./lines.js";

const { dirname, join } = posix;
const PYTHON_IMPORT =
  /^[ \t]*(?:from[ \t]+([.\w]+)[ \t]+)?import[ \t]*(\([^)]*\)|[ \t](?:\\\r?\n|[^\r\n;])+)/gm;
const GO_IMPORT = /^import\s*(?:\([^)]*\)|.*)/gm;

function blanked(text: string, skipped: RegExp): string {
  return text.replace(skipped, (part) => part.replace(/[^\n]/g, ""));
}

export function readPython(facts: Facts, file: string, text: string, modules: Modules): void {
  const code = blanked(text, /"""[\s\S]*?"""|'''[\s\S]*?'''|"[^"\n]*"|'[^'\n]*'|#.*/g);
  const lineAt = lineCounter(code);
  const links = [...code.matchAll(PYTHON_IMPORT)].flatMap(({ 1: from, 2: listed = "", index }): Link[] => {
    const names = listed.split(",").flatMap((item) => /[\w.*]+/.exec(item) ?? []);
    // What follows `from x import` is a module or only a name in x.
    const prefix = from === undefined ? "" : from.replace(/\.?$/, ".");
    const paths = names.flatMap((name) => pythonFiles(prefix + name, file, modules));
    return paths.map((path) => ({ kind: "imports", to: fileId(path), line: lineAt(index) }));
  });
  facts.found.push(fileNode(file, links));
}

/** Importing `a.b` runs `a/__init__.py` as well. */
function pythonFiles(dotted: string, importer: string, modules: Modules): string[] {
  const [, dots = "", name = ""] = /^(\.*)(.*)/.exec(dotted) ?? [];
  const above = foldersAbove(importer);
  const tops = above.filter((folder) => !modules.has(join(folder, "__init__.py")) || folder === ".");
  const roots =
    dots === ""
      ? tops.flatMap((folder) => [folder, join(folder, "src")])
      : above.slice(dots.length - 1, dots.length);
  const parts = name.split(".");
  const filesUnder = (root: string): string[] =>
    parts
      .map((_, index) => join(root, ...parts.slice(0, index + 1)))
      .flatMap((stem) => [`${stem}.py`, `${stem}/__init__.py`])
      .concat(dots === "" ? [] : join(root, "__init__.py"))
      .filter((path) => modules.has(path));
  return roots.map(filesUnder).find((files) => files.length > 0) ?? [];
}

/** A file depends on its own package, and a package on its files except the tests. */
export function readGo(facts: Facts, file: string, text: string, modules: Modules): void {
  const code = blanked(text, /\/\*[\s\S]*?\*\/|(?<=^|\s)\/\/.*/gm);
  const lineAt = lineCounter(code);
  const own = `package:${dirname(file)}`;
  const links = [...code.matchAll(GO_IMPORT)].flatMap(({ 0: statement, index }) =>
    [...statement.matchAll(/["`]([^"`\n]+)["`]/g)].flatMap(({ 1: path = "", index: offset }): Link[] => {
      const folder = modules.goFolder(path);
      return folder === undefined
        ? []
        : [{ kind: "imports", to: `package:${folder}`, line: lineAt(index + offset) }];
    }),
  );
  facts.found.push(fileNode(file, [{ kind: "imports", to: own, line: 1 }, ...links]));
  if (!isTestFile(file))
    facts.found.push({ ...fileNode(file, [{ kind: "imports", to: fileId(file), line: 1 }]), id: own });
}
