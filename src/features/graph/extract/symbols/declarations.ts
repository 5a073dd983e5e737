// What a declared name holds.
import { bare, isAssignment, isCallable, isCallTo, lastName, receiverOf, ts } from "../syntax.js";
import { returnValue } from "./calls.js";
import type { Evaluator } from "./evaluator.js";
import { classValue, keysOfName, moduleValue, objectValue } from "./objects.js";
import { decoratedValue, injectedValue } from "./provided.js";
import { assignmentsIn, declarationOf } from "./scopes.js";
import { ENVIRONMENT, type Frame, GLOBAL, itemsOf, list, memberOf, UNKNOWN, type Values } from "./values.js";

export function declaredValue(evaluator: Evaluator, node: ts.Node, frame: Frame | null): Values {
  if (ts.isVariableDeclaration(node)) return variableValue(evaluator, node, frame);
  if (ts.isParameter(node)) return parameterValue(evaluator, node, frame);
  if (ts.isBindingElement(node)) return elementValue(evaluator, node, frame);
  if (ts.isShorthandPropertyAssignment(node)) return evaluator.of(node.name, frame);
  if (ts.isPropertyAssignment(node) || ts.isEnumMember(node))
    return named(evaluator, node, node.initializer, frame);
  if (ts.isPropertyDeclaration(node))
    return node.initializer
      ? named(evaluator, node, node.initializer, frame)
      : typeValue(evaluator, node.type);
  if (ts.isExportAssignment(node)) return named(evaluator, node, node.expression, frame);
  if (isAssignment(node)) return named(evaluator, node, node.right, frame);
  if (ts.isGetAccessor(node))
    return returnValue(evaluator, { kind: "closure", node, frame }, [], node, frame);
  if (isCallable(node)) return [{ kind: "closure", node, frame, declaration: node }];
  if (ts.isClassLike(node)) return [classValue(evaluator, node, null)];
  if (ts.isEnumDeclaration(node)) return [objectValue(evaluator, node, null)];
  if (ts.isTypeAliasDeclaration(node)) return typeValue(evaluator, node.type);
  return importedValue(evaluator, node);
}

/** An alias keeps the name that its value has already. */
function named(
  evaluator: Evaluator,
  declaration: ts.Node,
  source: ts.Node | undefined,
  frame: Frame | null,
): Values {
  if (source === undefined) return UNKNOWN;
  const values = evaluator.of(source, frame);
  const inner = bare(source);
  const isMade = isCallable(inner) || ts.isCallLikeExpression(inner) || ts.isObjectLiteralExpression(inner);
  if (!isMade || isCallTo(inner, /^require$/)) return values;
  return (values.length === 0 ? UNKNOWN : values).map((value) => ({ ...value, declaration }));
}

function variableValue(evaluator: Evaluator, node: ts.VariableDeclaration, frame: Frame | null): Values {
  const statement = node.parent.parent;
  if (ts.isForOfStatement(statement) || ts.isForInStatement(statement))
    return evaluator.argumentsAt(statement, frame)?.[0]?.() ?? UNKNOWN;
  const isConstant = (node.parent.flags & ts.NodeFlags.Const) !== 0;
  const scope = statement.parent ?? statement;
  const later = isConstant ? [] : (assignmentsIn(scope).get(lastName(node.name)) ?? []);
  const values = [
    ...(node.initializer ? named(evaluator, node, node.initializer, frame) : []),
    ...later
      .filter(({ left }) => receiverOf(left) === undefined)
      .flatMap(({ right }) => evaluator.of(right, frame)),
  ];
  return isOpaque(values)
    ? [...(values.length > 0 ? values : UNKNOWN), ...typeValue(evaluator, node.type)]
    : values;
}

function isOpaque(values: Values): boolean {
  return values.every(({ kind }) => kind === "unknown");
}

function parameterValue(evaluator: Evaluator, node: ts.ParameterDeclaration, frame: Frame | null): Values {
  const args = evaluator.argumentsAt(node.parent, frame);
  const index = node.parent.parameters.indexOf(node);
  const fallback = (): Values => (node.initializer ? evaluator.of(node.initializer, frame) : []);
  const unbound = (): Values => [
    { kind: "parameter", node },
    ...typeValue(evaluator, node.type),
    ...injectedValue(evaluator, node),
  ];
  if (args === undefined) return [...fallback(), ...unbound()];
  if (node.dotDotDotToken) return list(() => args.slice(index).map((argument) => argument()));
  const given = args[index]?.() ?? [];
  if (given.length === 0) return fallback();
  return isOpaque(given) ? [...given, ...unbound()] : given;
}

function elementValue(evaluator: Evaluator, node: ts.BindingElement, frame: Frame | null): Values {
  const whole = evaluator.of(node.parent.parent, frame);
  if (node.dotDotDotToken) return whole;
  const decorated = decoratedValue(
    evaluator,
    node.parent.parent.initializer,
    lastName(node.propertyName ?? node.name),
  );
  if (decorated.length > 0) return decorated;
  const values = ts.isArrayBindingPattern(node.parent)
    ? (itemsOf(whole)[node.parent.elements.indexOf(node)] ?? UNKNOWN)
    : keysOfName(evaluator, node.propertyName ?? node.name, frame).flatMap((name) => memberOf(whole, name));
  return evaluator.orElse(values, node.initializer, frame);
}

/** An annotation says what a value is where its origin cannot be followed, as with injected services. */
function typeValue(evaluator: Evaluator, type: ts.TypeNode | undefined): Values {
  if (type === undefined) return [];
  if (ts.isUnionTypeNode(type) || ts.isIntersectionTypeNode(type))
    return type.types.flatMap((part) => typeValue(evaluator, part));
  if (ts.isTypeQueryNode(type)) return evaluator.of(type.exprName).filter(({ kind }) => kind !== "text");
  if (!ts.isTypeReferenceNode(type)) return [];
  const resolve = (name: ts.EntityName): Values => {
    if (ts.isIdentifier(name)) return declarationOf(name) ? evaluator.of(name, null) : [];
    return name.right.text === "ProcessEnv" ? ENVIRONMENT : memberOf(resolve(name.left), name.right.text);
  };
  return resolve(type.typeName).filter((value) => value.kind !== "foreign" || value.module !== GLOBAL);
}

function importedValue(evaluator: Evaluator, node: ts.Node): Values {
  if (ts.isImportEqualsDeclaration(node) && ts.isExternalModuleReference(node.moduleReference))
    return importedFrom(evaluator, node.moduleReference.expression, "default");
  const statement = ts.findAncestor(
    node,
    (outer) => ts.isImportDeclaration(outer) || ts.isExportDeclaration(outer),
  );
  const specifier = (statement as ts.ExportDeclaration | undefined)?.moduleSpecifier;
  const isPicked = ts.isImportSpecifier(node) || ts.isExportSpecifier(node);
  const original = isPicked ? (node.propertyName ?? node.name) : undefined;
  if (specifier === undefined) return original ? evaluator.of(original, null) : UNKNOWN;
  return importedFrom(evaluator, specifier, ts.isImportClause(node) ? "default" : original?.text);
}

function importedFrom(evaluator: Evaluator, specifier: ts.Node, name: string | undefined): Values {
  const module = moduleValue(evaluator, lastName(specifier), specifier);
  const isPackage = module[0]?.kind === "foreign";
  if (isPackage && lastName(specifier).startsWith("$env/"))
    return name === "env" ? ENVIRONMENT : memberOf(ENVIRONMENT, name ?? "");
  return name === undefined || (isPackage && name === "default") ? module : memberOf(module, name);
}
