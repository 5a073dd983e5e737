// The methods' types are inferred, and so have no comments. This writes the help of each operation and of each of its
// fields into the built declarations, where an editor finds it.

import { readFileSync, writeFileSync } from "node:fs";
import ts from "typescript";
import { fieldsOf } from "../src/cli/fields.js";
import { FEATURES } from "../src/features.js";
import { METHODS } from "./methods.js";

/** Where the help speaks of the command line. */
const FOR_THE_SHELL = /, or - for standard input/;

const comments = new Map<string, string>();
for (const [path, operation] of METHODS) {
  comments.set(path, `${operation.description}. As \`cairn ${operation.name}\`.`);
  for (const { name, kind, description } of fieldsOf(operation))
    comments.set(
      `${path}.${name}`,
      (kind === "list" ? "each is " : "") + description.replace(FOR_THE_SHELL, ""),
    );
}

function withComments(node: ts.Node, path: readonly string[]): void {
  const inner = ts.isPropertySignature(node) ? [...path, node.name.getText()] : path;
  const comment = inner === path ? undefined : comments.get(inner.join("."));
  if (comment !== undefined)
    ts.addSyntheticLeadingComment(node, ts.SyntaxKind.MultiLineCommentTrivia, `* ${comment} `, true);
  // An operation's second argument is its result, whose fields may have the names of the input's.
  const isOperation = ts.isImportTypeNode(node) && node.qualifier?.getText() === "Operation";
  if (isOperation) withComments(node.typeArguments?.[0] as ts.Node, inner);
  else ts.forEachChild(node, (child) => withComments(child, inner));
}

for (const { name } of FEATURES) {
  const file = `dist/src/features/${name}/feature.d.ts`;
  const source = ts.createSourceFile(file, readFileSync(file, "utf8"), ts.ScriptTarget.Latest, true);
  withComments(source, []);
  writeFileSync(file, ts.createPrinter().printFile(source));
}
