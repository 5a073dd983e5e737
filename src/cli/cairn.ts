#!/usr/bin/env node

// From Node 22 on, this keeps compiled code between runs. It covers only what is loaded after it.
(require("node:module") as { enableCompileCache?: () => unknown }).enableCompileCache?.();

void import("./main.js").then(async ({ main }) => {
  process.exitCode = await main(process.argv.slice(2));
});
