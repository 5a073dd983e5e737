#!/usr/bin/env node
import { join } from "node:path";
import { userCache } from "../platform/user-cache.js";
import { Bundle, type BundleEntries } from "./bundle.js";

const bundle = new Bundle(__dirname, require);
const { isCompiled } = bundle;

function load<Name extends keyof BundleEntries>(name: Name): BundleEntries[Name] {
  if (isCompiled) return bundle.load(name);
  // From Node 22 on, this keeps compiled code between runs.
  const modules: { enableCompileCache?: (folder: string) => unknown } = require("node:module");
  modules.enableCompileCache?.(userCache("compiled"));
  return require(join(__dirname, name));
}

/** Starting V8's compilers costs a hook a tenth of its time. They are turned on again if the hook runs long. */
function deferOptimising(): void {
  const { setFlagsFromString } = require("node:v8") as typeof import("node:v8");
  setFlagsFromString("--no-sparkplug --no-opt");
  setTimeout(() => setFlagsFromString("--sparkplug --opt"), 200).unref();
}

const args = process.argv.slice(2);

// The forms that `install` writes skip the parser. Any other form ends in the same function.
if (args[0] === "hook" && /^\w+(?: --user)?$/.test(args.slice(1).join(" "))) {
  const { hook } = load("hook.cjs");
  // This must follow the load, since V8 rejects compiled code once a flag has changed.
  if (isCompiled) deferOptimising();
  void hook(args[1] as string, { user: args.length > 2 }).then(() => process.exit());
} else {
  void load("main.cjs")
    .main(args)
    .then((status) => {
      process.exitCode = status;
    });
}
