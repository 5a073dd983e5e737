// Which declaration a name refers to, and what a module exports.

import { append } from "../../../../../projections/kernel/lists.js";
import { findAll, isAssignment, Kind, lastName, perNode, receiverOf, ts } from "../syntax.js";

type Names = Map<string, ts.Node>;

interface Exports {
  /** Each is a declaration or an expression. */
  readonly named: Names;
  /** What `module.exports` is set to. */
  readonly whole: ts.Node | undefined;
  /** The modules of `export *`. */
  readonly stars: readonly string[];
}

/** Undefined for a global. */
export function declarationOf(name: ts.Identifier): ts.Node | undefined {
  for (let scope: ts.Node | undefined = name.parent; scope !== undefined; scope = scope.parent) {
    const found = SCOPES.has(scope.kind) ? namesIn(scope).get(name.text) : undefined;
    if (found !== undefined) return found;
  }
  return undefined;
}

const SCOPES = new Set([
  Kind.SourceFile,
  Kind.Block,
  Kind.ModuleBlock,
  Kind.CaseClause,
  Kind.DefaultClause,
  Kind.CatchClause,
  Kind.ForStatement,
  Kind.ForOfStatement,
  Kind.ForInStatement,
  Kind.FunctionDeclaration,
  Kind.FunctionExpression,
  Kind.ArrowFunction,
  Kind.MethodDeclaration,
  Kind.Constructor,
  Kind.SetAccessor,
]);

const namesIn = perNode((scope: ts.Node): Names => {
  const names: Names = new Map();
  ts.forEachChild(scope, (child) => declare(names, child));
  return names;
});

function declare(names: Names, node: ts.Node): void {
  switch (node.kind) {
    case Kind.VariableStatement:
      // An ambient declaration only describes a global.
      if (hasModifier(node, Kind.DeclareKeyword)) return;
      break;
    case Kind.VariableDeclarationList:
    case Kind.ImportDeclaration:
    case Kind.NamedImports:
    case Kind.ObjectBindingPattern:
    case Kind.ArrayBindingPattern:
      break;
    case Kind.ImportClause:
    case Kind.NamespaceImport:
    case Kind.ImportSpecifier:
    case Kind.ImportEqualsDeclaration:
    case Kind.VariableDeclaration:
    case Kind.BindingElement:
    case Kind.Parameter:
    case Kind.FunctionDeclaration:
    case Kind.ClassDeclaration:
    case Kind.EnumDeclaration:
    case Kind.TypeAliasDeclaration: {
      const { name } = node as ts.NamedDeclaration;
      const isShadowedType = node.kind === Kind.TypeAliasDeclaration && names.has(lastName(name));
      if (name && ts.isIdentifier(name) && !isShadowedType) names.set(name.text, node);
      const inner = ts.isImportClause(node) ? node.namedBindings : name;
      if (inner !== undefined) declare(names, inner);
      return;
    }
    default:
      return;
  }
  ts.forEachChild(node, (child) => declare(names, child));
}

export function hasModifier(node: ts.Node, kind: ts.SyntaxKind): boolean {
  return (node as ts.HasModifiers).modifiers?.some((modifier) => modifier.kind === kind) ?? false;
}

export const exportsOf = perNode((file: ts.SourceFile): Exports => {
  const named: Names = new Map();
  const stars: string[] = [];
  let whole: ts.Node | undefined;
  for (const statement of file.statements) {
    if (ts.isExportDeclaration(statement)) {
      const { exportClause: clause } = statement;
      if (clause === undefined) stars.push(lastName(statement.moduleSpecifier));
      else
        for (const item of ts.isNamedExports(clause) ? clause.elements : [clause])
          named.set(item.name.text, item);
    } else if (ts.isExportAssignment(statement)) {
      if (statement.isExportEquals) whole = statement;
      else named.set("default", statement);
    } else if (hasModifier(statement, Kind.DefaultKeyword)) {
      named.set("default", statement);
    } else if (hasModifier(statement, Kind.ExportKeyword)) {
      declare(named, statement);
    } else {
      for (const assignment of assignmentsOf(statement)) {
        if (isExportsObject(assignment.left)) whole = assignment;
        else if (isExportsObject(receiverOf(assignment.left)))
          named.set(lastName(assignment.left), assignment);
      }
    }
  }
  return { named, whole, stars };
});

/** Each of `a = b = c`, also where that initialises a variable. */
function assignmentsOf(statement: ts.Statement): ts.BinaryExpression[] {
  const chain = (node: ts.Node | undefined): ts.BinaryExpression[] =>
    node && isAssignment(node) ? [node, ...chain(node.right)] : [];
  if (ts.isExpressionStatement(statement)) return chain(statement.expression);
  return ts.isVariableStatement(statement)
    ? chain(statement.declarationList.declarations[0]?.initializer)
    : [];
}

export function isExportsObject(node: ts.Node | undefined): boolean {
  return lastName(node) === "exports" && ["", "module"].includes(lastName(receiverOf(node)));
}

/** What is assigned under a node, by the last name of the target. */
export const assignmentsIn = perNode((scope: ts.Node): Map<string, ts.BinaryExpression[]> => {
  const byName = new Map<string, ts.BinaryExpression[]>();
  for (const assignment of findAll(scope, isAssignment))
    append(byName, lastName(assignment.left), assignment);
  return byName;
});
