// Loading Effect file by file takes ten times as long as starting Node. So the SDK carries the parts of its
// libraries that it uses, in a few files, and each feature in files that are loaded at its first use.
import { isBuiltin } from "node:module";
import { resolve } from "node:path";
import type { Plugin } from "rolldown";
import { type BuildOptions, build } from "rolldown";
import { asciiOnly } from "./ascii-only.js";
import { NO_SIGNALS, PLAIN_FS, standIns } from "./stand-ins.js";

const ERRORS = resolve("projections/kernel/errors.ts");
const NOT_BUNDLED = /^(?:ts-morph|pg|fast-check|@langchain\/.*|@openai\/.*)$/;
const CHUNKS = {
  kernel: /projections.kernel|fastest-levenshtein/,
  engine:
    /src.engine.(?!index|audit|prune.(?!positions|leftovers)|replay.(?:pull|copy|mirror|offers|receive|incoming|repair|misstated|check-|comparison|lines)|log.(?:read-ahead|halves|thread|sign|checkpoint|merkle|copy))|ulid|fast-json/,
};

/** An `import` of one of Node's modules loads all that it could give, and a `require` breaks bundlers that make ES modules. */
const builtIns: Plugin = {
  name: "built-ins",
  resolveId: (id) => (isBuiltin(id) && id !== "node:module" ? `\0built-in:${id}` : null),
  load: (id) =>
    id.startsWith("\0built-in:")
      ? `module.exports = process.getBuiltinModule("${id.slice("\0built-in:".length)}");`
      : null,
};

/** Returns the modules that were bundled. */
export async function buildSdk(): Promise<string[]> {
  const common = {
    platform: "node",
    resolve: { mainFields: ["module", "main"], extensionAlias: { ".js": [".ts", ".js"] } },
    plugins: [standIns({ ...PLAIN_FS, ...NO_SIGNALS }), builtIns, asciiOnly],
  } satisfies BuildOptions;
  const output = { format: "esm", polyfillRequire: false, comments: false } as const;

  const { output: chunks } = await build({
    ...common,
    input: {
      index: "src/sdk/index.ts",
      core: "src/engine/index.ts",
      projections: "projections/index.ts",
      testing: "src/sdk/testing.ts",
      postgres: "src/sdk/postgres.ts",
      ai: "src/adapters/ai/index.ts",
      langgraph: "src/adapters/langgraph/index.ts",
      "openai-agents": "src/adapters/openai-agents/index.ts",
      errors: ERRORS,
    },
    external: NOT_BUNDLED,
    preserveEntrySignatures: "allow-extension",
    output: {
      ...output,
      dir: "dist/lib",
      codeSplitting: { groups: Object.entries(CHUNKS).map(([name, test]) => ({ name, test })) },
    },
  });

  // The Effect face hands its effects to the caller's runtime, so it uses the caller's Effect.
  await build({
    ...common,
    input: { index: "src/sdk/effect.ts" },
    external: [NOT_BUNDLED, /^effect\b/],
    plugins: [
      ...common.plugins,
      {
        name: "one-error-class",
        resolveId: (id, importer = "") =>
          resolve(importer, "..", id.replace(/\.js$/, ".ts")) === ERRORS
            ? { id: "../errors.js", external: true }
            : null,
      },
    ],
    makeAbsoluteExternalsRelative: false,
    output: { ...output, dir: "dist/lib/effect" },
  });
  return chunks.flatMap((chunk) => (chunk.type === "chunk" ? chunk.moduleIds : []));
}
