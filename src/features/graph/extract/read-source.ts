import { type SourceFile, stampOf } from "./sources.js";
import { ts } from "./syntax.js";

/** The text is what the compiler makes of the file, so a generated one may be UTF-16. Null as for `stampOf`. */
export function readSource(file: string): SourceFile | null {
  const stamp = stampOf(file);
  return stamp && { ...stamp, text: (stamp.problem === null && ts.sys.readFile(file)) || "" };
}
