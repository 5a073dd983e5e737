// What each kind of expression evaluates to.

import { type Invocation, isAssignment, Kind, lastName, ts } from "../syntax.js";
import { callValue } from "./calls.js";
import { declaredValue } from "./declarations.js";
import type { Evaluator } from "./evaluator.js";
import { baseOf, classValue, objectValue, requiredValue } from "./objects.js";
import { decoratedValue } from "./provided.js";
import { declarationOf, isExportsObject } from "./scopes.js";
import { joined } from "./texts.js";
import {
  anyOf,
  asSetting,
  ENVIRONMENT,
  type Frame,
  foreign,
  GLOBAL,
  itemsOf,
  keysOf,
  list,
  MAX_ALTERNATIVES,
  memberOf,
  ofKind,
  text,
  UNKNOWN,
  type Values,
  valuesAt,
} from "./values.js";

export function expressionValue(evaluator: Evaluator, node: ts.Node, frame: Frame | null): Values {
  switch (node.kind) {
    case Kind.Identifier:
      return nameValue(evaluator, node as ts.Identifier, frame);
    case Kind.StringLiteral:
    case Kind.NoSubstitutionTemplateLiteral:
    case Kind.NumericLiteral:
      return text((node as ts.LiteralExpression).text);
    case Kind.PropertyAccessExpression: {
      const { expression, name } = node as ts.PropertyAccessExpression;
      if (ts.isMetaProperty(expression) && name.text === "env") return ENVIRONMENT;
      if (isExportsObject(node)) return requiredValue(evaluator, node.getSourceFile());
      const values = memberOf(evaluator.of(expression, frame), name.text);
      // A framework may hand the variables in, as with Fastify's `app.config`.
      const isSetting = /^(?:env|config)$/.test(lastName(expression)) && /^[A-Z\d_]+$/.test(name.text);
      if (isSetting) return asSetting(values, name.text);
      const decorated = decoratedValue(evaluator, expression, name.text);
      return decorated.length > 0 ? decorated : values;
    }
    case Kind.ElementAccessExpression: {
      const { expression, argumentExpression } = node as ts.ElementAccessExpression;
      const keys = evaluator.texts(argumentExpression, frame);
      const owners = evaluator.of(expression, frame);
      if (keys.length > 0) return keys.flatMap((key) => memberOf(owners, key));
      const tables = ofKind(owners, "fields").filter((owner) => ts.isObjectLiteralExpression(owner.node));
      return anyOf([
        ...itemsOf(owners).flat(),
        ...valuesAt(tables, ...keysOf(tables).slice(0, MAX_ALTERNATIVES)),
      ]);
    }
    case Kind.CallExpression:
    case Kind.NewExpression:
      return callValue(evaluator, node as Invocation, frame);
    case Kind.ObjectLiteralExpression:
      return [objectValue(evaluator, node as ts.ObjectLiteralExpression, frame)];
    case Kind.ArrayLiteralExpression:
      return list(() =>
        evaluator.nested(() => itemsIn(evaluator, node as ts.ArrayLiteralExpression, frame), []),
      );
    case Kind.TemplateExpression: {
      const { head, templateSpans } = node as ts.TemplateExpression;
      return templateSpans.reduce(
        (start, span) => joined(joined(start, evaluator.of(span.expression, frame)), text(span.literal.text)),
        text(head.text),
      );
    }
    case Kind.ConditionalExpression: {
      const { whenTrue, whenFalse } = node as ts.ConditionalExpression;
      return [...evaluator.of(whenTrue, frame), ...evaluator.of(whenFalse, frame)];
    }
    case Kind.BinaryExpression:
      return combined(evaluator, node as ts.BinaryExpression, frame);
    case Kind.ThisKeyword:
    case Kind.SuperKeyword:
      return selfValue(evaluator, node, frame);
    case Kind.NullKeyword:
      return [];
    default:
      return declaredValue(evaluator, node, frame);
  }
}

function nameValue(evaluator: Evaluator, name: ts.Identifier, frame: Frame | null): Values {
  const declaration = declarationOf(name);
  if (declaration === undefined && name.text === "exports")
    return requiredValue(evaluator, name.getSourceFile());
  if (declaration === undefined) return name.text === "undefined" ? [] : [foreign(GLOBAL, name.text)];
  const own = frame && ts.findAncestor(declaration.parent, ts.isFunctionLike) ? frame : null;
  if (own !== null && declaration.kind !== Kind.VariableDeclaration) return evaluator.of(declaration, own);
  return evaluator.once(declaration, () => evaluator.of(declaration, own));
}

function itemsIn(
  evaluator: Evaluator,
  { elements }: ts.ArrayLiteralExpression,
  frame: Frame | null,
): Values[] {
  return elements.flatMap((item) =>
    ts.isSpreadElement(item) ? itemsOf(evaluator.of(item.expression, frame)) : [evaluator.of(item, frame)],
  );
}

function combined(evaluator: Evaluator, node: ts.BinaryExpression, frame: Frame | null): Values {
  switch (node.operatorToken.kind) {
    case Kind.PlusToken:
      return joined(evaluator.of(node.left, frame), evaluator.of(node.right, frame));
    case Kind.QuestionQuestionToken:
    case Kind.BarBarToken:
      return evaluator.orElse(evaluator.of(node.left, frame), node.right, frame);
    case Kind.AmpersandAmpersandToken:
    case Kind.CommaToken:
      return evaluator.of(node.right, frame);
    default:
      return isAssignment(node) ? evaluator.once(node, () => declaredValue(evaluator, node, frame)) : UNKNOWN;
  }
}

function selfValue(evaluator: Evaluator, keyword: ts.Node, frame: Frame | null): Values {
  const member = ts.findAncestor(keyword, (node) => ts.isClassElement(node) || ts.isFunctionExpression(node));
  const owner = member?.parent;
  if (owner && ts.isObjectLiteralExpression(owner)) return evaluator.of(owner, frame);
  if (!owner || !ts.isClassLike(owner)) return UNKNOWN;
  if (keyword.kind === Kind.SuperKeyword) return evaluator.of(baseOf(owner));
  for (let outer = frame; outer !== null; outer = outer.outer) if (outer.self) return [outer.self];
  return [classValue(evaluator, owner, frame)];
}
