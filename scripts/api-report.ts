// Holds each entry point of the built package against its report in `api/`. With `--update`, rewrites the reports.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { Extractor, ExtractorConfig } from "@microsoft/api-extractor";

const { exports } = JSON.parse(readFileSync("package.json", "utf8")) as {
  exports: Record<string, { types?: string }>;
};
const base = ExtractorConfig.loadFile(resolve("api-extractor.json"));

for (const [entry, { types }] of Object.entries(exports)) {
  if (types === undefined) continue;
  const reportFileName = entry.replace(".", "cairnlog").replace("/", "-");
  const config = ExtractorConfig.prepare({
    configObject: {
      ...base,
      mainEntryPointFilePath: resolve(types),
      apiReport: { ...base.apiReport, enabled: true, reportFileName },
    },
    configObjectFullPath: resolve("api-extractor.json"),
    packageJsonFullPath: resolve("package.json"),
  });
  const { succeeded } = Extractor.invoke(config, {
    localBuild: process.argv.includes("--update"),
    messageCallback: (message) => {
      message.handled = message.logLevel === "info";
    },
  });
  if (!succeeded) {
    console.error(
      `The API of ${entry} differs from its report. If that is meant, run: npm run api -- --update`,
    );
    process.exitCode = 1;
  }
}
