// Wine's taskkill has no /t. This does what Windows' does for `/pid ID /t /f`: it ends a process and its descendants.
const { execFileSync } = require("node:child_process");
const { openSync, readFileSync } = require("node:fs");

const [, id] = /^\/pid (\d+) \/t \/f$/.exec(process.argv.slice(2).join(" "));
// The first call starts a service, which would keep a pipe open for good.
const file = `${__filename}.${id}.txt`;
const output = openSync(file, "w");
execFileSync("wmic", ["process", "get", "ParentProcessId,ProcessId"], { stdio: ["ignore", output, output] });
const table = readFileSync(file, "latin1").replaceAll("\0", "");
const rows = [...table.matchAll(/^(\d+) +(\d+)/gm)];
const family = new Set([id]);
for (const member of family) for (const [, parent, child] of rows) if (parent === member) family.add(child);
for (const member of family) process.kill(Number(member));
