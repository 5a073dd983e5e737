import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { marked } from "marked";
import { expect, test } from "vitest";
import { EXIT_STATUS } from "../../projections/kernel/errors.js";
import { PAGES, pagesUnder, textOf } from "../support/manual.js";
import { PACKAGE_ROOT } from "../support/scratch.js";

function tokensOf(markdown, ...types) {
  const found = [];
  marked.walkTokens(marked.lexer(markdown), (token) => {
    if (types.includes(token.type)) found.push(token);
  });
  return found;
}

/** As GitHub names a heading. */
const anchorOf = ({ text }) =>
  text
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, "")
    .replaceAll(" ", "-");

const anchors = new Map(PAGES.map((page) => [page, tokensOf(textOf(page), "heading").map(anchorOf)]));

const linksIn = (page, markdown = textOf(page)) =>
  tokensOf(markdown, "link", "image")
    .filter(({ href }) => !/^\w+:/.test(href))
    .map(({ href }) => {
      const [path, anchor] = href.split("#");
      return { page, target: path === "" ? page : posix.join(page, "..", path), anchor };
    });

const isBroken = ({ target, anchor }) =>
  anchor === undefined ? !existsSync(join(PACKAGE_ROOT, target)) : !anchors.get(target)?.includes(anchor);

test("every link leads to a file, and every anchor to a heading", () => {
  const links = [...PAGES, ...pagesUnder("examples")].flatMap((page) => linksIn(page));
  expect(links.length).toBeGreaterThan(100);
  expect(links.filter(isBroken)).toEqual([]);
  const samples = linksIn(
    "docs/sdk.md",
    "[a](errors.md#limits) [b](errors.md#limit) [c](error.md) [d](#none)",
  );
  expect(samples.map(isBroken)).toEqual([false, true, true, true]);
});

test("the README leads to every page", () => {
  const listed = ["README.md", ...linksIn("README.md").map(({ target }) => target)];
  expect(PAGES.filter((page) => !listed.includes(page))).toEqual([]);
});

test("the errors page lists every code with its exit status", () => {
  const rows = textOf("docs/errors.md").matchAll(/^\| `([A-Z_]+)` \| (\d) \|/gm);
  expect(Object.fromEntries([...rows].map(([, code, status]) => [code, Number(status)]))).toEqual(
    EXIT_STATUS,
  );
});
