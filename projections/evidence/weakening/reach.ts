// Which files a runner collects, as far as is needed to tell whether a move took tests out of its reach.

import { type PathTest, within } from "../../shared/paths.js";
import { LABEL } from "./declared.js";
import { folderOf, type Language, languageOf, nameOf, resolved, type Side } from "./files.js";
import type { Launch, Runner } from "./scripts.js";
import { EXCLUDES, INCLUDES, settingsIn } from "./settings.js";

const DEFAULTS: Readonly<Record<Runner, readonly [Language, RegExp]>> = {
  vitest: ["js", /\.(?:test|spec)\.\w+$/],
  jest: ["js", /(?:^|[./])(?:test|spec)\.\w+$|(?:^|\/)__tests__\//],
  mocha: ["js", /./],
  ava: ["js", /^(?!(?:.*\/)?(?:_[^_]|helpers?\/))/],
  node: ["js", /(?:^|\/)test[/.-]|[._-]test\.\w+$/],
  pytest: ["python", /(?:^|\/)test_[^/]*$|_test\.py$/],
  go: ["go", /^(?!(?:.*\/)?[_.])(?!.*_(?:windows|plan9|js|wasm|aix|solaris|android|ios)_test\.go$)/],
  cargo: ["rust", /./],
};

export function runs({ runner }: Launch, path: string): boolean {
  return DEFAULTS[runner][0] === languageOf(path);
}

/** Spells out the first few choices in braces, which `within` does not know. */
function alternatives(pattern: string, depth = 3): string[] {
  const [choice, options = ""] = /\{([^{}]*)\}/.exec(pattern) ?? [];
  if (choice === undefined || depth === 0) return [pattern.replace(/\.[^./]{0,20}[([][^./]{0,20}$/, ".*")];
  return options.split(",", 10).flatMap((option) => alternatives(pattern.replace(choice, option), depth - 1));
}

export async function reachOf(side: Side, launch: Launch): Promise<PathTest> {
  const { runner, folder, flags } = launch;
  const settings = [...((await settingsIn(side, launch, folder)) ?? [])];
  const listed = (keys: RegExp): string[] =>
    settings.flatMap(([key, values]) => (keys.test(key) ? values : []));
  const patterns = (words: readonly string[]): string[] =>
    words.flatMap((word) => alternatives(resolved(folder, word.replace(/^<rootDir>|\.\.\.$/g, ""))));
  const paths = [...side.ids.keys()];
  const given = patterns(
    flags.filter(
      (word, at) => word[0] !== "-" && !/^(?:-[rc]|--(?:req|conf|imp|cov))/.test(flags[at - 1] ?? ""),
    ),
  ).filter((pattern) => {
    const fits = within([pattern]);
    return paths.some((path) => runs(launch, path) && fits(path));
  });
  let scopes = runner === "cargo" ? [] : given.length > 0 ? given : patterns(listed(INCLUDES));
  if (runner === "mocha") {
    const depth = flags.includes("--recursive") || listed(/^recursive$/).length > 0 ? "**/*.*" : "*.*";
    scopes = (scopes.length > 0 ? scopes : patterns(["test"])).map((scope) =>
      /\.\w+$|\*/.test(scope) ? scope : `${scope}/${depth}`,
    );
  }
  // A Go package does not take in the folders under it.
  if (runner === "go" && !flags.some((flag) => flag.endsWith("...")))
    scopes = (scopes.length > 0 ? scopes : [folder]).map((scope) => `${scope}/*.go`);
  const isInScope = within(scopes.length > 0 ? scopes : patterns([listed(/^dir$/)[0] ?? "."]));
  const named = runner === "go" ? [] : [...scopes, ...patterns(listed(INCLUDES))];
  const isNamed = within(named.filter((scope) => /\.[\w*]+$/.test(scope)));
  const isExcluded = within(patterns(listed(EXCLUDES)));
  return (path) =>
    runs(launch, path) &&
    isInScope(path) &&
    !isExcluded(path) &&
    (isNamed(path) || DEFAULTS[runner][1].test(path));
}

/** The labels by which pytest leaves tests out, as in `-m "not slow"`. */
export async function excludedLabels(side: Side, launch: Launch): Promise<string[]> {
  if (launch.runner !== "pytest") return [];
  const options = (await settingsIn(side, launch, launch.folder))?.get("addopts") ?? [];
  return [...[...launch.flags, ...options].join(" ").matchAll(/\bnot (\w+)/g)].map(
    ([, label]) => `${LABEL}${label}`,
  );
}

/** The modules that a Rust file declares and keeps in other files. A new condition on one makes it another. */
export function modulesIn(source: string): Map<string, string> {
  const declarations = source.matchAll(/^[ \t]*((?:#\[.{0,200}\]\s{0,40}){0,4})(?:pub\S* )?mod (\w+);/gm);
  return new Map(
    [...declarations].map(([, attributes = "", name = ""]) => [
      name,
      /cfg\((?!test\)).*/.exec(attributes)?.[0] ?? "",
    ]),
  );
}

/** The name under which a Rust file must be declared, or null if Cargo finds it by its place. */
export function moduleName(path: string): string | null {
  if (
    /(?:^|\/)(?:lib|main|(?:tests|bin|examples|benches)\/(?!mod\.)[^/]+)\.rs$/.test(path) &&
    !/src\/tests\//.test(path)
  )
    return null;
  return nameOf(path) === "mod.rs" ? nameOf(folderOf(path)) : nameOf(path).slice(0, -3);
}
