import type { Detector } from "./analysis.js";
import { detectCommands } from "./commands.js";
import { detectModels } from "./effects/tables.js";
import { detectVariables } from "./effects/variables.js";
import type { Facts } from "./facts.js";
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
import { detectStructure } from "./structure.js";
import { detectTests } from "./tests.js";
import { detectKeyedTools } from "./tools/keyed.js";
import { detectNamedTools } from "./tools/named.js";

export const FOR_TESTS: readonly Detector[] = [detectStructure, detectTests];
export const FOR_PROGRAMS: readonly Detector[] = [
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
export const OTHER_LANGUAGES: Readonly<
  Record<string, (path: string, text: string, modules: Modules) => Facts>
> = {
  prisma: readPrisma,
  sql: readSql,
  py: readPython,
  go: readGo,
};
