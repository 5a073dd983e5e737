// Ids for code ("sites") that survive edits elsewhere in its file, so that its dependents need not be read again.
import { sha256Hex } from "../../../../engine/log/digest.js";
import { findAll, isTopLevel, perNode, ts } from "../syntax.js";
import { assignmentsIn, declarationOf, exportsOf } from "./scopes.js";

/** A top-level statement's key is its text's hash, and its number among identical statements. */
const statementKeys = perNode((file: ts.SourceFile): Map<ts.Node, string> => {
  const counts = new Map<string, number>();
  return new Map(
    file.statements.map((statement) => {
      const digest = sha256Hex(statement.getText(file)).slice(0, 16);
      counts.set(digest, (counts.get(digest) ?? 0) + 1);
      return [statement, `${digest}.${counts.get(digest)}`];
    }),
  );
});

function statementOf(node: ts.Node): ts.Node {
  return ts.findAncestor(node, ({ parent }) => parent?.parent === undefined) as ts.Node;
}

/** Unique in the project, and stable until the node's top-level statement changes. */
export const siteId = perNode((node: ts.Node): string => {
  const [file, statement] = [node.getSourceFile(), statementOf(node)];
  const span = [node.getStart(file), node.end].map((offset) => statement.end - offset);
  return `${file.fileName}@${statementKeys(file).get(statement)}@${span.join("-")};`;
});

/**
 * Changes whenever an export's meaning may change. It lists the exporting statement, and the statements that declare
 * or assign a name used there. Imported names are tracked in their own files.
 */
export function versionOfExport(file: ts.SourceFile, key: string): string {
  const { named, whole, stars } = exportsOf(file);
  const source = named.get(key) ?? whole;
  const statements = new Set(source ? [statementOf(source)] : []);
  for (const statement of statements) for (const other of statementsUsedBy(statement)) statements.add(other);
  const keys = statementKeys(file);
  return [...[...statements].map((statement) => keys.get(statement)), named.has(key), ...stars].join();
}

const statementsUsedBy = perNode((statement: ts.Node): ts.Node[] => {
  const assignments = assignmentsIn(statement.getSourceFile());
  return findAll(statement, ts.isIdentifier).flatMap((name) => {
    const declaration = declarationOf(name);
    if (declaration === undefined) return [];
    const assigned = isTopLevel(declaration) ? (assignments.get(name.text) ?? []) : [];
    return [declaration, ...assigned].map(statementOf);
  });
});
