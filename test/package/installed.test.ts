// The package as a newcomer gets it, and every example of the manual run against that.
import { execFileSync, spawnSync } from "node:child_process";
import { appendFileSync, cpSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { PAGES, textOf } from "../support/manual.js";
import { chainFile, everythingUnder, PACKAGE_ROOT, Project } from "../support/scratch.js";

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

function install(source) {
  const project = new Project().write({ "package.json": { type: "module" } });
  const others = `zod@${devDependencies.zod} effect@${dependencies.effect} @types/node@20`;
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
  symlinkSync(join(PACKAGE_ROOT, "node_modules"), join(source.root, "node_modules"));
  tarball = join(source.root, sh("npm pack --silent", source).trim().split("\n").at(-1));
  installed = install(tarball);
});

/** A repository inside the project that installed the package, so that imports resolve to it. */
function newcomer(name) {
  const project = installed
    .at(name)
    .write({ "package.json": { type: "module", scripts: { test: "node -e 0" } } });
  project.git("init", "-q");
  return project;
}

test("from a git URL, the command and the import share a ledger", { timeout: 240_000 }, () => {
  const project = install(`git+file://${source.root}`);
  project.write({
    "main.js":
      'import { openLedger } from "cairnlog"; console.log((await (await openLedger()).verify()).events);',
  });
  expect(sh("cairn note hello >/dev/null; node main.js", project)).toBe("1\n");
});

test("the tarball passes publint and attw", () => {
  const checkout = { root: PACKAGE_ROOT };
  expect(sh(`${tool("publint")} --strict '${tarball}'`, checkout)).toContain("All good");
  expect(sh(`${tool("attw")} '${tarball}'`, checkout)).toContain("cairnlog/effect");
});

test("the dependencies are the packages that the SDK imports, and no others", () => {
  const { peerDependencies } = JSON.parse(textOf("package.json"));
  const dist = join(installed.root, "node_modules/cairnlog/dist");
  const imported = ["src", "projections"].flatMap((folder) =>
    [
      ...everythingUnder(join(dist, folder)).matchAll(
        /(?:^(?:import|export) .* from |import\()"((?:@[\w-]+\/)?[a-z][\w-]*)["/]/gm,
      ),
    ].map(([, name]) => name),
  );
  expect(new Set(imported)).toEqual(new Set(Object.keys({ ...dependencies, ...peerDependencies })));
});

test("an editor shows the help of a method and of its fields", () => {
  const declarations = everythingUnder(join(installed.root, "node_modules/cairnlog/dist/src/operations"));
  expect(declarations).toMatch(/As `cairn note`\. \*\/\s+note: .*\s+\/\*\* the note \*\/\s+readonly text/);
});

test("the export map is closed", () => {
  const load = (name) =>
    spawnSync(process.execPath, ["-e", `import("${name}")`], { cwd: installed.root, encoding: "utf8" });
  expect(load("cairnlog/projections").status).toBe(0);
  expect(load("cairnlog/dist/src/log/seal.js").stderr).toContain("ERR_PACKAGE_PATH_NOT_EXPORTED");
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
  expect(verdicts()).toEqual(["5\n", true]);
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
