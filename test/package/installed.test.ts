// The package as a newcomer gets it, and every example of the manual run against that.

import { execFileSync, spawnSync } from "node:child_process";
import { appendFileSync, cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { dirname, join } from "node:path";
import ts from "typescript";
import { beforeAll, describe, expect, test } from "vitest";
import { yamlOf } from "../ci/support.js";
import { PAGES, textOf } from "../support/manual.js";
import { chainFile, everythingUnder, filesUnder, PACKAGE_ROOT, Project } from "../support/scratch.js";

const { dependencies, devDependencies } = JSON.parse(textOf("package.json"));

const tool = (name) => `'${PACKAGE_ROOT}/node_modules/.bin/${name}'`;

const examplesIn = (page) =>
  [...textOf(page).matchAll(/^```(\w+) ?(\S*)\n([\s\S]*?)^```$/gm)].map(([, language, file, code]) => ({
    language,
    file,
    code,
  }));

function sh(script, { root }, installed = { root }) {
  // The outer `npm test` exports settings that would point an inner npm back at this checkout.
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^npm_(?!config_(?:cache|userconfig|registry))/.test(name),
  );
  const env = {
    ...Object.fromEntries(inherited),
    PATH: `${installed.root}/node_modules/.bin:${process.env.PATH}`,
  };
  return execFileSync("bash", ["-eo", "pipefail", "-c", script], {
    cwd: root,
    env,
    encoding: "utf8",
    stdio: "pipe",
  });
}

function install(source, peers) {
  const project = new Project().write({ "package.json": { type: "module" } });
  const others = `zod@${devDependencies.zod} ${peers} effect@${dependencies.effect} @types/node@20`;
  sh(`npm install --prefer-offline --no-audit --no-fund '${source}' ${others}`, project);
  return project;
}

let source: Project;
let tarball: string;
let installed: Project;

beforeAll(() => {
  // A copy is built, since building here would pull `dist` from under the other tests.
  source = new Project();
  for (const name of [
    "package.json",
    "package-lock.json",
    "tsconfig.json",
    "tsconfig.build.json",
    ".gitignore",
    "src",
    "projections",
    "scripts",
  ]) {
    cpSync(join(PACKAGE_ROOT, name), join(source.root, name), { recursive: true });
  }
  source.git("init", "-q");
  source.commitAll();
  const [build] = yamlOf("action.yml").runs.steps;
  sh(
    `export GITHUB_ACTION_PATH='${source.root}' npm_config_prefer_offline=true\n${build.run}`,
    new Project(),
  );
  tarball = join(source.root, sh("npm pack --silent --ignore-scripts", source).trim().split("\n").at(-1));
  installed = install(tarball, `fast-check@${devDependencies["fast-check"]}`);
});

/** A repository inside the project that installed the package, so that imports resolve to it. */
function newcomer(name) {
  const project = installed
    .at(name)
    .write({ "package.json": { type: "module", scripts: { test: "node -e 0" } } });
  project.git("init", "-q");
  return project;
}

test("the command and the import share a ledger", () => {
  const project = newcomer("shared").write({
    "main.js":
      'import { openLedger } from "cairnlog"; console.log((await (await openLedger()).verify()).events);',
  });
  expect(sh("cairn note hello >/dev/null; node main.js", project, installed)).toBe("1\n");
});

test.each([
  ["a git URL", () => `git+file://${source.root}`],
  ["the tarball", () => tarball],
])(
  "the GitLab job installs it globally from %s, with no development tool",
  { timeout: 400_000 },
  (_, from) => {
    const [prefix, project] = [new Project().root, Project.repository({ "a.ts": "export const a = 1;" })];
    const [line] = yamlOf("examples/gitlab/cairn-gate.yml")["cairn-gate"].before_script;
    sh(
      `export npm_config_prefix='${prefix}' npm_config_prefer_offline=true CAIRN_SOURCE='${from()}'\n${line}`,
      project,
    );
    // A scan needs ts-morph, which is not bundled.
    expect(sh(`'${prefix}/bin/cairn' graph scan`, project)).toMatch(/1 file/);
    const packages = readdirSync(join(prefix, "lib/node_modules/cairnlog/node_modules"));
    expect(packages.filter((name) => name in devDependencies)).toEqual([]);
    expect(packages).toContain("effect");
  },
);

test("the tarball passes publint and attw", () => {
  const checkout = { root: PACKAGE_ROOT };
  expect(sh(`${tool("publint")} --strict '${tarball}'`, checkout)).toContain("All good");
  expect(sh(`${tool("attw")} '${tarball}'`, checkout)).toContain("cairnlog/effect");
});

test("the dependencies are the packages that the built SDK and its declarations import, and no others", () => {
  const { exports, peerDependencies } = JSON.parse(textOf("package.json"));
  const root = join(installed.root, "node_modules/cairnlog");
  const entries = Object.values(exports).flatMap(({ types }) => (types ? join(root, types) : []));
  const files = new Set([...entries, ...filesUnder(join(root, "dist/lib"))]);
  const imported = new Set();
  for (const file of files) {
    // It is imported by a name that bundlers cannot follow.
    if (readFileSync(file, "utf8").includes("npm install irc-framework")) imported.add("irc-framework");

    for (const { fileName } of ts.preProcessFile(readFileSync(file, "utf8"), true, true).importedFiles) {
      if (!fileName.startsWith(".")) imported.add(/^(?:@[^/]+\/)?[^/]+/.exec(fileName)[0]);
      else if (file.endsWith(".d.ts")) files.add(join(dirname(file), fileName.replace(/\.js$/, ".d.ts")));
    }
  }
  expect([...imported].filter((name) => !isBuiltin(name)).sort()).toEqual(
    Object.keys({ ...dependencies, ...peerDependencies }).sort(),
  );
});

test("an editor shows the help of a method and of its fields", () => {
  const declarations = everythingUnder(join(installed.root, "node_modules/cairnlog/dist/src/features"));
  expect(declarations).toMatch(/As `cairn note`\. \*\/\s+note: .*\s+\/\*\* the note \*\/\s+readonly text/);
});

describe.each(["cjs", "esm"])("bundled by esbuild as %s, and run far from node_modules,", (format) => {
  const program = (entry, more = "") => `import { defineEvent, openLedger } from "${entry}";
    const schema = { "~standard": { validate: (value) => ({ value }) } };
    openLedger({ events: [defineEvent({ type: "said", schema })] }).then(async (ledger) => {
      await ledger.append([{ type: "said", data: {} }]);
      ${more}
      console.log((await ledger.verify()).events);
    });`;

  function bundled(name, code) {
    const project = Project.repository({ "a.ts": "export const a = 1;" });
    const file = join(project.root, ".git", format === "esm" ? "main.mjs" : "main.cjs");
    installed.write({ [`${name}.js`]: code });
    const flags = `--bundle --platform=node ${format === "esm" ? "--format=esm" : ""} --log-level=warning`;
    expect(sh(`${tool("esbuild")} ${name}.js ${flags} --outfile='${file}' 2>&1`, installed)).toBe("");
    return { bytes: readFileSync(file).length, printed: sh(`node '${file}' 2>&1`, project) };
  }

  test("the core works, in under 400 KB", () => {
    const { bytes, printed } = bundled("core", program("cairnlog/core"));
    expect([bytes < 400_000, printed]).toEqual([true, "1\n"]);
  });

  test("the whole package works", () => {
    const loop = `await ledger.workflow.start({ goal: "Go", plan: "- build" });
      await ledger.check({ name: "test", command: ["true"] });
      await ledger.step("one", () => 1);
      console.log((await ledger.resume()).brief.includes("Go"), (await ledger.report({ format: "html" })).content.length > 1e5);`;
    expect(bundled("full", program("cairnlog", loop)).printed).toBe("true true\n9\n");
  });
});

test("every entry point throws the one CairnError, and takes the caller's Effect schemas", () => {
  installed.write({
    "errors.js": `import * as full from "cairnlog";
      import * as core from "cairnlog/core";
      import { makeLedger } from "cairnlog/effect";
      import { Effect, Schema } from "effect";
      const Paid = full.defineEvent({ type: "paid", schema: Schema.Struct({ cents: Schema.FiniteFromString }) });
      const program = Effect.gen(function* () {
        const ledger = yield* makeLedger({ dir: "errors-ledger", events: [Paid] });
        const many = Array.from({ length: 600 }, () => ({ type: "paid", data: { cents: "7" } }));
        const last = [yield* ledger.append(many), yield* Effect.sleep(200), yield* ledger.append(many)][2].events.at(-1);
        const errors = [yield* Effect.flip(ledger.append([{ type: "paid", data: { cents: 7 } }])), yield* Effect.flip(ledger.phase.start({ id: "a" }))];
        console.log(last.data.cents, errors.map((error) => error instanceof core.CairnError && error.code).join(), full.CairnError === core.CairnError);
      });
      await Effect.runPromise(Effect.scoped(program));`,
  });
  expect(sh("node errors.js", installed)).toBe("7 INVALID_EVENT,NO_WORKFLOW true\n");
});

test("the page on adding a feature works as it is written, and a changed fold drops its snapshot alone", {
  timeout: 400_000,
}, () => {
  const revisions = () =>
    JSON.parse(/= (\{.*\})/s.exec(readFileSync(join(source.root, "generated/revisions.ts"), "utf8"))[1]);
  const files = examplesIn("docs/new-area.md").filter(({ file }) => file !== "");
  expect(new Set(files.map(({ file }) => dirname(file)))).toEqual(
    new Set(["projections/pins", "src/features/pins"]),
  );
  const [before, list, terms] = [
    revisions(),
    textOf("src/features.ts"),
    textOf("projections/shared/terms.ts"),
  ];
  source.write({
    ...Object.fromEntries(files.map(({ file, code }) => [file, code])),
    "src/features.ts": `import pins from "./features/pins/feature.js";\n${list.replace("] as const", "pins] as const")}`,
    "projections/shared/terms.ts": terms.replace("? stemmer(", "? String() + stemmer("),
  });
  sh("npm run build", source);

  const project = Project.repository({ "cairn.json": { pins: { max: 1 } } });
  const cairn = (line) => sh(`node '${source.root}/dist/bin/cairn.cjs' ${line} 2>&1 || true`, project);
  expect(cairn("resume")).not.toContain("Pin");
  expect(cairn("pin add entry src/main.ts")).toBe("Pinned src/main.ts.\n");
  expect(cairn("pin add other README.md")).toContain("[TOO_LARGE]");
  for (const line of [
    "resume",
    "status",
    "log",
    'hook claude <<< \'{"hook_event_name":"SessionStart","session_id":"s"}\'',
  ])
    expect(cairn(line)).toContain("entry: src/main.ts");
  expect(cairn("--help")).toMatch(/, pin\b/);
  project.write({ "cairn.json": { pins: { max: "1" } } });
  expect(cairn("doctor")).toContain('in "pins"');

  const changed = Object.keys(before).filter((name) => before[name] !== revisions()[name]);
  expect(changed).toContain("cairn.index.recall.work");
  expect(changed).not.toContain("cairn.workflows");
});

test("the export map is closed", () => {
  const load = (name) =>
    spawnSync(process.execPath, ["-e", `import("${name}")`], { cwd: installed.root, encoding: "utf8" });
  expect(load("cairnlog/projections").status).toBe(0);
  expect(load("cairnlog/dist/lib/errors.js").stderr).toContain("ERR_PACKAGE_PATH_NOT_EXPORTED");
});

/** A shell block that does not use Cairn is about building or timing it. */
const isRunnable = ({ language, code }) => language === "ts" || (language === "sh" && /\bcairn /.test(code));

const folderOf = (page) => page.replace(/\W/g, "-");

describe("the manual's examples", () => {
  // One run of the compiler for all, which also checks the package's own declarations.
  beforeAll(() => {
    const sources = PAGES.flatMap((page) =>
      examplesIn(page).flatMap(({ language, code }, index) =>
        language === "ts" ? [[`${folderOf(page)}/example-${index}.ts`, code]] : [],
      ),
    );
    installed.write(Object.fromEntries(sources));
    const files = sources.map(([file]) => file).join(" ");
    sh(`${tool("tsc")} --strict --exactOptionalPropertyTypes --module nodenext ${files} >&2`, installed);
  });

  test.each(PAGES.filter((page) => examplesIn(page).some(isRunnable)))(
    "in %s run, and print what their comments say",
    (page) => {
      const project = newcomer(folderOf(page));
      let ran = 0;
      for (const [index, { language, file, code }] of examplesIn(page).entries()) {
        if (file !== "") project.write({ [file]: code });
        if (language === "sh" && isRunnable({ language, code }))
          ran += sh(code, project, installed).length > 0;
        if (language !== "ts") continue;
        const expected = [...code.matchAll(/console\.log\(.*; \/\/ (.*)/g)].map(([, value]) => `${value}\n`);
        expect(sh(`node example-${index}.js`, project)).toBe(expected.join(""));
        ran += expected.length;
      }
      expect(ran).toBeGreaterThan(0);
    },
  );
});

test("the verifier of the format page agrees with `cairn verify`", () => {
  const project = newcomer("verifier");
  project.write({
    "verify.mjs": examplesIn("docs/format.md").find(({ file }) => file === "verify.mjs").code,
  });
  project.ok("start", "--goal", "Naïve ☃");
  const file = chainFile(project.ledger);
  appendFileSync(file, readFileSync(file).subarray(0, -20));
  for (const text of ["private", "middle", "last"]) project.ok("note", text);
  project.ok("erase", "--text", "private", "--yes", "--reason", "r");
  const intact = readFileSync(file, "utf8");
  const verdicts = () => [
    spawnSync(process.execPath, ["verify.mjs", project.ledger], { cwd: project.root, encoding: "utf8" })
      .stdout,
    project.json("verify").ok,
  ];
  expect(verdicts()).toEqual(["6\n", true]);
  for (const damaged of [
    intact.replace("middle", "muddle"),
    intact.replace("last", "lost"),
    intact.slice(0, -1),
    null,
  ]) {
    if (damaged === null) rmSync(file);
    else writeFileSync(file, damaged);
    expect(verdicts()).toEqual(["", false]);
  }
});

test("the demo runs to its end", () => {
  expect(sh("npm run --silent demo", { root: PACKAGE_ROOT })).toMatch(
    /finished, verified[\s\S]*Verified \d+ events/,
  );
});
