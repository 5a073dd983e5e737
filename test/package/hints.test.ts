// The type of `CairnError` demands a hint. This reads each one in the source, and demands a next step of it.
import { readFileSync } from "node:fs";
import { join, relative } from "node:path";
import ts from "typescript";
import { expect, test } from "vitest";
import { filesUnder, PACKAGE_ROOT } from "../support/scratch.js";

const STATEMENT = /^(?:$|(?:Its?|That|This|The[a-z]*|An?|No(?:thing)?|Only|Without)\b)/;
const isNextStep = (hint) =>
  /\bcairn \w/.test(hint) || !hint.split(/[.;] |, so /).every((part) => STATEMENT.test(part));

/** What an expression can say, as far as its own file tells. */
function textsOf(node, constants) {
  if (ts.isStringLiteralLike(node)) return [node.text];
  if (ts.isTemplateExpression(node)) return [node.getText().slice(1, -1)];
  if (ts.isConditionalExpression(node))
    return [node.whenTrue, node.whenFalse].flatMap((side) => textsOf(side, constants));
  return ts.isIdentifier(node)
    ? (constants.get(node.text) ?? []).flatMap((value) => textsOf(value, new Map()))
    : [];
}

function hintsIn(source) {
  const [hints, constants] = [[], new Map()];
  const visit = (node) => {
    if (ts.isNewExpression(node) && node.expression.getText() === "CairnError") hints.push(node.arguments[2]);
    if (ts.isPropertyAssignment(node) && node.name.getText() === "hint") hints.push(node.initializer);
    if (ts.isVariableDeclaration(node) && node.initializer)
      constants.set(node.name.getText(), [...(constants.get(node.name.getText()) ?? []), node.initializer]);
    ts.forEachChild(node, visit);
  };
  visit(ts.createSourceFile("source.ts", source, ts.ScriptTarget.Latest, true));
  return [...new Set(hints.flatMap((hint) => textsOf(hint, constants)))];
}

test("every error names a next step", () => {
  const hints = ["src", "projections"]
    .flatMap((folder) => filesUnder(join(PACKAGE_ROOT, folder)))
    .map((path) => ({ file: relative(PACKAGE_ROOT, path), source: readFileSync(path, "utf8") }))
    .filter(({ source }) => source.includes("CairnError"))
    .flatMap(({ file, source }) => hintsIn(source).map((hint) => ({ file, hint })));
  expect(hints.length).toBeGreaterThan(200);
  expect(hints.filter(({ hint }) => !isNextStep(hint))).toEqual([]);
});

test("a hint that is empty, or only states a fact, is found", () => {
  const source = `const hint = isOpen ? "It is open. Close it." : "It is gone.";
    new CairnError("NOT_FOUND", "…", hint); new CairnError("NOT_FOUND", "…", "");`;
  expect(hintsIn(source).filter((hint) => !isNextStep(hint))).toEqual(["It is gone.", ""]);
});
