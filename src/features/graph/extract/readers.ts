// Picks the detectors for each kind of file.

import { posix } from "node:path";
import { parseEnv } from "node:util";
import { isTestCode } from "../../../../projections/graph/paths.js";
import { detectCommands } from "./commands.js";
import { detectModels } from "./effects/tables.js";
import { detectVariables } from "./effects/variables.js";
import { type Analysis, type Detector, Facts, fileNode } from "./facts.js";
import { readGo, readPython } from "./languages/imports.js";
import { readPrisma } from "./languages/prisma.js";
import { readSql } from "./languages/sql.js";
import type { Modules } from "./modules.js";
import { detectRouteCalls } from "./routes/calls.js";
import { detectComparisons } from "./routes/comparisons.js";
import { detectFileRoutes } from "./routes/files.js";
import { detectMounts } from "./routes/mounts.js";
import { detectNest } from "./routes/nest.js";
import { detectNestMiddleware } from "./routes/nest-middleware.js";
import { detectTrpc } from "./routes/trpc.js";
import { SAMPLE, type SourceFile } from "./sources.js";
import { detectStructure } from "./structure.js";
import { Kind, syntaxProblem, ts, walk } from "./syntax.js";
import { detectTests } from "./tests.js";
import { detectKeyedTools } from "./tools/keyed.js";
import { detectNamedTools } from "./tools/named.js";

const FOR_TESTS: readonly Detector[] = [detectStructure, detectTests];
const FOR_PROGRAMS: readonly Detector[] = [
  detectStructure,
  detectVariables,
  detectModels,
  detectNamedTools,
  detectKeyedTools,
  detectCommands,
  detectRouteCalls,
  detectMounts,
  detectFileRoutes,
  detectComparisons,
  detectNest,
  detectNestMiddleware,
  detectTrpc,
];
const OTHER_LANGUAGES: Readonly<Record<string, typeof readPython>> = {
  prisma: readPrisma,
  sql: readSql,
  py: readPython,
  go: readGo,
};

export function readScript(analysis: Analysis): Facts {
  const { file, path, facts } = analysis;
  const detectors = isTestCode(path) ? FOR_TESTS : FOR_PROGRAMS;
  walk(file, (node) => {
    if (node.kind <= Kind.LastToken || ts.isTypeNode(node)) return false;
    for (const detect of detectors) detect(analysis, node);
    return true;
  });
  facts.problem = syntaxProblem(file);
  return facts;
}

/** Reads a file that is not a script, or is unreadable. */
export function readOther(path: string, { text, problem }: SourceFile, modules: Modules): Facts {
  const facts = new Facts();
  if (SAMPLE.test(path)) {
    readSample(facts, path, text);
    return facts;
  }
  const isTestSchema = isTestCode(path) && /\.(?:sql|prisma)$/.test(path);
  if (!isTestSchema) OTHER_LANGUAGES[path.slice(path.lastIndexOf(".") + 1)]?.(facts, path, text, modules);
  facts.problem = path.endsWith(".sql") ? null : problem;
  facts.found.push(fileNode(path));
  return facts;
}

/** The values that a sample of a `.env` file suggests. They serve only to complete routes. */
function readSample(facts: Facts, file: string, text: string): void {
  for (const [key, value = ""] of Object.entries(parseEnv(text)))
    facts.settings.push({ folder: posix.dirname(file), key, value, isSample: true });
}
