// Holds each entry point of the built package against its report in `api/`. With `--update`, rewrites the reports.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { CompilerState, Extractor, ExtractorConfig } from "@microsoft/api-extractor";
import { shapesReport } from "./api-shapes.js";
import { holdFile, isUpdating, reportStale } from "./generated.js";
import { METHODS } from "./methods.js";

const { exports } = JSON.parse(readFileSync("package.json", "utf8")) as {
  exports: Record<string, { types?: string }>;
};
const base = ExtractorConfig.loadFile(resolve("api-extractor.json"));

const entries = Object.entries(exports).flatMap(([entry, { types }]) =>
  types === undefined
    ? []
    : [{ name: entry.replace(".", "cairnlog").replace("/", "-"), file: resolve(types) }],
);
const files = entries.map(({ file }) => file);
let compilerState: CompilerState | undefined;

for (const { name, file } of entries) {
  const config = ExtractorConfig.prepare({
    configObject: {
      ...base,
      mainEntryPointFilePath: file,
      apiReport: { ...base.apiReport, enabled: true, reportFileName: name },
    },
    configObjectFullPath: resolve("api-extractor.json"),
    packageJsonFullPath: resolve("package.json"),
  });
  compilerState ??= CompilerState.create(config, { additionalEntryPoints: files });
  const { succeeded } = Extractor.invoke(config, {
    compilerState,
    localBuild: isUpdating,
    messageCallback: (message) => {
      message.handled = message.logLevel === "info";
    },
  });
  if (!succeeded) reportStale(`api/${name}.api.md`, "api");
}

holdFile("api/shapes.api.md", shapesReport(files, METHODS.keys()), "api");
