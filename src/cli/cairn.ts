#!/usr/bin/env node
import { loadHook } from "./bundle.js";

// From Node 22 on, this keeps compiled code between runs. It covers only what is loaded after it.
(require("node:module") as { enableCompileCache?: () => unknown }).enableCompileCache?.();

const args = process.argv.slice(2);

// The forms that `install` writes skip the parser. Any other form ends in the same function.
if (/^hook \w+(?: --user)?$/.test(args.join(" ")) && args.length > 1) {
  void loadHook(__dirname).hook(args[1] as string, { user: args.length > 2 });
} else {
  void import("./main.js").then(async ({ main }) => {
    process.exitCode = await main(args);
  });
}
