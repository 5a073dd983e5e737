import type { Facts } from "./facts.js";
import type { Modules } from "./modules.js";
import type { Evaluator } from "./symbols/evaluator.js";
import type { ts } from "./syntax.js";

/** The reading of one script: what its detectors ask, and where they put what they find. */
export interface Analysis {
  readonly file: ts.SourceFile;
  readonly path: string;
  readonly evaluator: Evaluator;
  readonly modules: Modules;
  readonly facts: Facts;
}

/** It is shown every node of a file, and picks those that it knows. */
export type Detector = (analysis: Analysis, node: ts.Node) => void;
