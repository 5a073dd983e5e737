// The daily loop on a scratch repository, with real checks. Run it with `npm run demo`.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const CLI = join(import.meta.dirname, "../dist/bin/cairn.cjs");
const cwd = mkdtempSync(join(tmpdir(), "cairn-demo-"));
process.on("exit", () => rmSync(cwd, { recursive: true, force: true }));
const { CAIRN_DIR: _, ...inherited } = process.env;
let actor = "first-agent";

function write(path: string, content: string): void {
  writeFileSync(join(cwd, path), content);
}

function say(story: string): void {
  console.log(`\n\n>>> ${story}`);
}

/** Runs a command, and stops the demo unless it exits as the story says. */
function cairn(args: readonly string[], expectedStatus = 0): void {
  console.log(`\n$ cairn ${args.map((arg) => (arg.includes(" ") ? `"${arg}"` : arg)).join(" ")}`);
  const env = { ...inherited, CAIRN_ACTOR: actor };
  const { status } = spawnSync(process.execPath, [CLI, ...args], { cwd, env, stdio: "inherit" });
  if (status !== expectedStatus) throw new Error(`Expected exit ${expectedStatus}, and got ${status}.`);
}

spawnSync("git", ["init", "--quiet"], { cwd });
write("cairn.json", JSON.stringify({ checks: { test: "node slug.test.mjs" } }));
write(
  "slug.test.mjs",
  `import { slug } from "./slug.mjs";
const actual = slug("Hello, World!");
console.log(actual === "hello-world" ? "ok" : \`expected hello-world, got \${actual}\`);
process.exitCode = actual === "hello-world" ? 0 : 1;
`,
);
write(
  "plan.md",
  `# Add slugs

## Phase 1: Build
- Punctuation is dropped

## Phase 2: Document
Depends on: Phase 1
- The README shows an example
`,
);

say("An agent starts on a plan, and its first try fails the check.");
cairn(["start", "--plan", "plan.md"]);
cairn(["phase", "start", "build"]);
write("slug.mjs", 'export const slug = (text) => text.toLowerCase().replaceAll(" ", "-");\n');
cairn(["check", "test"], 1);

say("Saying that the tests passed does not open the gate.");
cairn(["phase", "commit", "build", "--summary", "Added slug()", "--evidence", "passed:all tests"], 1);
cairn(["handoff", "--summary", "slug() keeps punctuation", "--next", "Split on non-letters"]);

say("A fresh agent reads the brief, fixes the code and proves it.");
actor = "second-agent";
cairn(["resume"]);
write("slug.mjs", 'export const slug = (text) => text.toLowerCase().match(/\\w+/g).join("-");\n');
cairn(["check", "test"]);
cairn(["phase", "commit", "build", "--summary", "slug() joins the words", "--why", "One regex covers it"]);

say("Any later edit makes the receipt stale.");
cairn(["phase", "start", "document"]);
write("README.md", 'slug("Hello, World!") is "hello-world".\n');
cairn(["phase", "commit", "document", "--summary", "Added an example"], 1);
cairn(["check", "test"]);
cairn(["phase", "commit", "document", "--summary", "Added an example"]);

say("The report cites each phase's own receipt, and the log verifies.");
cairn(["finish", "--summary", "Slugs work", "--risk", "Accented letters are dropped", "--next", "Commit it"]);
cairn(["verify"]);
