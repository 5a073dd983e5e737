// Writes `generated/`: what the features' folders declare, so that nobody keeps a list or raises a version by hand.
import { hash } from "node:crypto";
import fs from "node:fs";
import { pathToFileURL } from "node:url";
import { build } from "rolldown";
import { FEATURES } from "../src/features.js";

interface Found {
  readonly file: string;
  readonly name: string;
  readonly value: { readonly name?: string };
}

export function writeGenerated(name: string, code: string): void {
  fs.mkdirSync("generated", { recursive: true });
  fs.writeFileSync(`generated/${name}.ts`, `// Written by the build.\n${code}\n`);
}

export async function generateCatalog(): Promise<void> {
  // The modules that are searched import these.
  writeGenerated("revisions", "export const REVISIONS = {};");
  writeGenerated("events", "export const EVENTS = [];");
  await generateThread();
  const exported = await featureExports();
  const events = exported.filter(({ value }) => "describe" in value && "upcasters" in value);
  const projections = exported.filter(({ value }) => "revision" in value && "evolve" in value);
  writeGenerated("events", `${importsOf(events)}\nexport const EVENTS = [${aliasesOf(events)}] as const;`);
  writeGenerated(
    "projections",
    `import type { Projection } from "../projections/kernel/projection.js";\n${importsOf(projections)}\nexport const BUILT_IN_PROJECTIONS: readonly Projection[] = [${aliasesOf(projections)}];`,
  );

  const engine = await codeHash(
    ["folds", "keys", "streams", "types", "consume"].map((name) => `src/engine/replay/${name}.ts`),
  );
  const revisions: Record<string, string> = { engine };
  for (const { file, value } of projections)
    revisions[value.name as string] = engine + (await codeHash([file]));
  writeGenerated(
    "revisions",
    `export const REVISIONS: Readonly<Record<string, string>> = ${JSON.stringify(revisions, null, 2)};`,
  );
}

/** As text, so that it needs no file of its own and survives a user's bundler. */
async function generateThread(): Promise<void> {
  const { output } = await build({
    input: "src/engine/log/thread-main.ts",
    platform: "node",
    resolve: { extensionAlias: { ".js": [".ts", ".js"] } },
    write: false,
    output: { format: "cjs", minify: true },
  });
  writeGenerated("thread-main", `export const THREAD_MAIN: string = ${JSON.stringify(output[0].code)};`);
}

/** In the order of the features, and of the source. */
async function featureExports(): Promise<Found[]> {
  const found: Found[] = [];
  for (const folder of FEATURES.map(({ name }) => `projections/${name}`).filter(fs.existsSync)) {
    for (const file of fs
      .readdirSync(folder)
      .filter((name) => name.endsWith(".ts"))
      .sort()
      .map((name) => `${folder}/${name}`)) {
      const module = await import(pathToFileURL(file).href);
      for (const [, name = ""] of fs.readFileSync(file, "utf8").matchAll(/^export const (\w+)/gm))
        found.push({ file, name, value: Object(module[name]) });
    }
  }
  return found;
}

function importsOf(found: readonly Found[]): string {
  return found
    .map(({ file, name }, index) => `import { ${name} as _${index} } from "../${file.replace(/ts$/, "js")}";`)
    .join("\n");
}

function aliasesOf(found: readonly Found[]): string {
  return found.map((_, index) => `_${index}`).join(", ");
}

/** Of all the code that these files can run, libraries included. Comments and local names do not count. */
export async function codeHash(input: readonly string[]): Promise<string> {
  const { output } = await build({
    input: [...input],
    platform: "node",
    external: [/generated\/revisions/],
    resolve: { extensionAlias: { ".js": [".ts", ".js"] } },
    write: false,
    output: { minify: true },
  });
  return hash("sha256", output.map((part) => (part.type === "chunk" ? part.code : "")).join("")).slice(0, 12);
}
