// Lighter replacements for modules that would slow every start.
import type { Plugin } from "rolldown";

/** Puts a few lines of CommonJS in the place of a module. */
export function standIns(sources: Readonly<Record<string, string>>): Plugin {
  const prefix = "\0stand-in:";
  return {
    name: "stand-ins",
    resolveId: (id, importer) => (id in sources && !importer?.startsWith(prefix) ? prefix + id : null),
    load: (id) => (id.startsWith(prefix) ? (sources[id.slice(prefix.length)] as string) : null),
  };
}

// The lock needs nothing that graceful-fs adds. Patching `fs` takes 3 ms, and copying all of it loads `fs/promises`.
export const PLAIN_FS = {
  "graceful-fs": `const { mkdirSync, realpathSync, rmdirSync, statSync, utimesSync } = require("node:fs");
    module.exports = { mkdirSync, realpathSync, rmdirSync, statSync, utimesSync };`,
};

// A lock that a signal leaves behind goes stale by itself, so there is no need to listen for every signal.
export const NO_SIGNALS = { "signal-exit": 'module.exports = (listener) => process.on("exit", listener);' };
