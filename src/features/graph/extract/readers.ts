// What is looked for in each kind of file.

import { fileId } from "../../../../projections/graph/model.js";
import { isTestCode } from "../../../../projections/graph/paths.js";
import type { Analysis, Detector } from "./analysis.js";
import { detectCommands } from "./commands.js";
import { detectModels } from "./effects/models.js";
import { detectVariables } from "./effects/variables.js";
import { Facts, plain } from "./facts.js";
import { readSample } from "./languages/dotenv.js";
import { readGo, readPython } from "./languages/imports.js";
import { readPrisma } from "./languages/prisma.js";
import { readSql } from "./languages/sql.js";
import type { Modules } from "./modules.js";
import { detectRouteCalls } from "./routes/calls.js";
import { detectComparisons } from "./routes/comparisons.js";
import { detectFileRoutes } from "./routes/files.js";
import { detectMounts } from "./routes/mounts.js";
import { detectNest } from "./routes/nest.js";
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
  detectTrpc,
];
const OTHER_LANGUAGES: Readonly<Record<string, (path: string, text: string, modules: Modules) => Facts>> = {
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

/** A file that is no script, or has no text. */
export function readOther(path: string, { text, problem }: SourceFile, modules: Modules): Facts {
  if (SAMPLE.test(path)) return readSample(path, text);
  const read = OTHER_LANGUAGES[path.slice(path.lastIndexOf(".") + 1)];
  const isSkipped = read === undefined || (isTestCode(path) && /\.(?:sql|prisma)$/.test(path));
  const facts = isSkipped ? new Facts() : read(path, text, modules);
  facts.problem = path.endsWith(".sql") ? null : problem;
  facts.found.push(plain(fileId(path), { file: path, line: 1 }));
  return facts;
}
