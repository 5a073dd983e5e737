import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

/** A page as the build made it: one file with its script and styles. */
export function builtPage(name: "view" | "report"): string {
  // The SDK and the CLI's bundle lie at different depths, so the package is found by its name.
  const root = dirname(createRequire(import.meta.url).resolve("cairnlog/package.json"));
  return readFileSync(join(root, "dist", "pages", `${name}.html`), "utf8");
}
