// Wine's taskkill has no /t. This does what Windows' does for `/pid ID /t /f`: it ends a process and its descendants.
const { execFileSync } = require("node:child_process");

const [, id] = /^\/pid (\d+) \/t \/f$/.exec(process.argv.slice(2).join(" "));
const table = execFileSync("wmic", ["process", "get", "ParentProcessId,ProcessId"]).toString("utf16le");
const rows = [...table.matchAll(/^(\d+) +(\d+)/gm)];
const family = new Set([id]);
for (const member of family) for (const [, parent, child] of rows) if (parent === member) family.add(child);
for (const member of family) process.kill(Number(member));
