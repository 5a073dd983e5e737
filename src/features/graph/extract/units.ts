// A "unit" is code with its own graph node. Any other function counts as part of the code that uses it.

import { fileId } from "../../../../projections/graph/model.js";
import { isExportsObject } from "./symbols/scopes.js";
import { type Foreign, stepsOf, type Value } from "./symbols/values.js";
import {
  bare,
  findAll,
  isAssignment,
  isCallable,
  isTopLevel,
  Kind,
  lastName,
  perNode,
  ts,
} from "./syntax.js";

const SCHEMA_PACKAGE =
  /^(?:zod|valibot|yup|joi|@hapi\/joi|arktype|superstruct|typebox|@sinclair\/typebox|drizzle-zod|@hono\/zod-openapi|@fastify\/type-provider-typebox|fluent-json-schema)(?:\/|$)/;
const NOT_A_SCHEMA = /^(?:createRoute|OpenAPIHono|toJSONSchema|validate\w*|\w*[pP]arse\w*)$/;

/** The id of a declaration that is a node. Null for any other. */
export function unitId(node: ts.Node): string | null {
  return MAY_BE_UNIT.has(node.kind) ? knownUnitId(node) : null;
}

const MAY_BE_UNIT = new Set([
  Kind.FunctionDeclaration,
  Kind.MethodDeclaration,
  Kind.Constructor,
  Kind.PropertyDeclaration,
  Kind.PropertyAssignment,
  Kind.VariableDeclaration,
  Kind.ExportAssignment,
  Kind.BinaryExpression,
]);

const knownUnitId = perNode((node: ts.Node): string | null => {
  if (!isUnit(node)) return null;
  const names: string[] = [];
  for (let outer: ts.Node = node; !ts.isSourceFile(outer); outer = outer.parent)
    names.unshift(ownName(outer));
  return `function:${node.getSourceFile().fileName}#${names.filter(Boolean).join(".") || "default"}`;
});

function isUnit(node: ts.Node): boolean {
  const source = bare(sourceOf(node));
  const { parent } = node;
  if (ts.isObjectLiteralExpression(parent))
    return isCallable(source) && ownName(node) !== "" && isNamedObject(parent);
  if (ts.isBinaryExpression(node) && !(isAssignment(node) && ts.isExpressionStatement(parent))) return false;
  if (ts.isVariableDeclaration(node) && !ts.isIdentifier(node.name)) return false;
  return isTopLevel(node) && (isCallable(source) || wrapsFunction(source));
}

/** What a declaration or an assignment gives its name to. */
function sourceOf(node: ts.Node): ts.Node {
  if (ts.isBinaryExpression(node)) return node.right;
  return ts.isExportAssignment(node)
    ? node.expression
    : ((node as ts.VariableDeclaration).initializer ?? node);
}

/** An object that is kept or returned, and not one that only carries a call's options. */
function isNamedObject(object: ts.Node): boolean {
  const holder = ts.findAncestor(object.parent, (outer) => bare(outer) !== object);
  if (holder === undefined) return false;
  return (
    ts.isReturnStatement(holder) ||
    ts.isExportAssignment(holder) ||
    ((ts.isVariableDeclaration(holder) || isAssignment(holder)) && isTopLevel(holder))
  );
}

function wrapsFunction(node: ts.Node): boolean {
  return ts.isCallExpression(node) && findAll(node, isCallable).length > 0;
}

function ownName(node: ts.Node): string {
  if (ts.isConstructorDeclaration(node)) return "constructor";
  if (isAssignment(node)) return isExportsObject(node.left) ? "" : lastName(node.left);
  return MAY_BE_UNIT.has(node.kind) || ts.isClassDeclaration(node)
    ? lastName((node as ts.NamedDeclaration).name)
    : "";
}

/** The node that a piece of code lies in. */
export function enclosingId(node: ts.Node): string {
  const unit = ts.findAncestor(node, (outer) => unitId(outer) !== null);
  return (unit && unitId(unit)) ?? fileId(node.getSourceFile().fileName);
}

export function isSchema(value: Value): boolean {
  if (value.kind !== "foreign" || value.call === null || !SCHEMA_PACKAGE.test(value.module)) return false;
  return (
    !/^(?:any|unknown)$/i.test(value.name) && !stepsOf(value).some(({ name }) => NOT_A_SCHEMA.test(name))
  );
}

export function isTrpcRouter({ module, name }: Foreign): boolean {
  return (name === "router" || name === "mergeRouters") && module.startsWith("@trpc/server");
}

/** The id of a schema that has a name at the top of a file. */
export function schemaId(value: Value): string | null {
  const { declaration } = value;
  const isNamed =
    declaration &&
    ts.isVariableDeclaration(declaration) &&
    isTopLevel(declaration) &&
    ts.isIdentifier(declaration.name);
  return isNamed && isSchema(value) ? `schema:${lastName(declaration.name)}` : null;
}

/** The id of the function node that a value is, if it is one. */
export function functionId(value: Value): string | null {
  if (isSchema(value)) return null;
  const declared = value.declaration && unitId(value.declaration);
  if (declared || value.kind !== "closure") return declared ?? null;
  return unitId(value.node) ?? (ts.isExpression(value.node) ? unitId(value.node.parent) : null);
}
