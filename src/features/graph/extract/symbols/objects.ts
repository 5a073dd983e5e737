// Member lookup in object literals, classes, enums and modules.

import { distinct } from "../../../../../projections/kernel/lists.js";
import { isCallable, Kind, lastName, perNode, receiverOf, ts } from "../syntax.js";
import type { Evaluator } from "./evaluator.js";
import { assignmentsIn, exportsOf } from "./scopes.js";
import {
  type Frame,
  foreign,
  keysOf,
  memberOf,
  type ObjectFields,
  ofKind,
  UNKNOWN,
  type Value,
  type Values,
  valuesAt,
} from "./values.js";

type Members = ts.ObjectLiteralExpression | ts.ClassLikeDeclaration | ts.EnumDeclaration;

/** The members with plain names, and the spreads and computed names that have to be evaluated. */
const indexOf = perNode((node: Members) => {
  const plain = new Map<string, ts.NamedDeclaration>();
  const open: ts.NamedDeclaration[] = [];
  const members: readonly ts.NamedDeclaration[] = ts.isObjectLiteralExpression(node)
    ? node.properties
    : node.members;
  for (const member of members) {
    if (ts.isConstructorDeclaration(member)) {
      plain.set("constructor", member);
      for (const parameter of member.parameters)
        if (ts.isParameterPropertyDeclaration(parameter, member))
          plain.set(lastName(parameter.name), parameter);
    } else if (lastName(member.name) === "") open.push(member);
    else if (!ts.isSetAccessor(member)) plain.set(lastName(member.name), member);
  }
  return { plain, open };
});

export function hasKey(node: ts.ObjectLiteralExpression, ...keys: readonly string[]): boolean {
  return keys.some((key) => indexOf(node).plain.has(key));
}

export function memberNamed(node: Members, key: string): ts.NamedDeclaration | undefined {
  return indexOf(node).plain.get(key);
}

/** What runs when a value is called: a function, or a class's constructor. */
export function codeOf(value: Value): ts.Node[] {
  if (value.kind === "closure") return [value.node];
  const made =
    value.kind === "fields" && ts.isClassLike(value.node) && memberNamed(value.node, "constructor");
  return made ? [made] : [];
}

export function keysOfName(evaluator: Evaluator, name: ts.Node | undefined, frame: Frame | null): string[] {
  if (name === undefined) return [];
  return ts.isComputedPropertyName(name) ? evaluator.texts(name.expression, frame) : [lastName(name)];
}

export function objectValue(
  evaluator: Evaluator,
  node: ts.ObjectLiteralExpression | ts.EnumDeclaration,
  frame: Frame | null,
): ObjectFields {
  const { plain, open } = indexOf(node);
  const keysIn = (member: ts.NamedDeclaration): string[] =>
    ts.isSpreadAssignment(member)
      ? evaluator.nested(() => keysOf(evaluator.of(member.expression, frame)), [])
      : keysOfName(evaluator, member.name, frame);
  const fromOpen = (member: ts.NamedDeclaration, key: string): Values => {
    if (!ts.isSpreadAssignment(member))
      return keysIn(member).includes(key) ? evaluator.of(member, frame) : [];
    const spread = evaluator.of(member.expression, frame);
    return memberOf([...ofKind(spread, "fields"), ...ofKind(spread, "environment")], key);
  };
  return {
    kind: "fields",
    node,
    keys: () => distinct([...plain.keys(), ...open.flatMap(keysIn)]),
    get: (key) => {
      const member = plain.get(key);
      if (member !== undefined) return evaluator.of(member, frame);
      return evaluator.nested(() => open.flatMap((other) => fromOpen(other, key)), []);
    },
  };
}

export function baseOf({ heritageClauses }: ts.ClassLikeDeclaration): ts.Expression | undefined {
  return heritageClauses?.find(({ token }) => token === Kind.ExtendsKeyword)?.types[0]?.expression;
}

/** A class and its instances are one value here, since their members' names seldom clash. */
export function classValue(
  evaluator: Evaluator,
  node: ts.ClassLikeDeclaration,
  frame: Frame | null,
): ObjectFields {
  const own = (key: string): Values => {
    const member = memberNamed(node, key);
    if (member && isCallable(member) && !ts.isGetAccessor(member))
      return [{ kind: "closure", node: member, frame, self, declaration: member }];
    const assignments = (assignmentsIn(node).get(key) ?? []).filter(
      ({ left }) => receiverOf(left)?.kind === Kind.ThisKeyword,
    );
    return evaluator.ofAll([...(member ? [member] : []), ...assignments], frame);
  };
  const self: ObjectFields = {
    kind: "fields",
    node,
    keys: () => [...indexOf(node).plain.keys()],
    get: (key) => {
      const values = own(key);
      const base = baseOf(node);
      if (values.length > 0 || base === undefined) return values;
      return evaluator
        .nested(() => memberOf(evaluator.of(base, null), key), UNKNOWN)
        .map((value) => (value.kind === "closure" ? { ...value, self } : value));
    },
  };
  return self;
}

/** What importing or requiring `specifier` gives. */
export function moduleValue(evaluator: Evaluator, specifier: string, importer: ts.Node): Values {
  const { project } = evaluator;
  const path = project.locate(specifier, importer.getSourceFile().fileName);
  if (path === undefined) return [foreign(packageNamed(specifier), "default")];
  return [fileValue(evaluator, project.tree(path))];
}

/** Deno names a registry and a version too. */
function packageNamed(specifier: string): string {
  return specifier.replace(/^(?:npm:|jsr:(?:@hono\/(?=hono))?)(@?[^@]+)(?:@[^/]*)?/, "$1");
}

/** What `require` gives: `module.exports`, which may have been replaced. */
export function requiredValue(evaluator: Evaluator, file: ts.SourceFile): Values {
  const { whole } = exportsOf(file);
  evaluator.project.consult(file, "module.exports");
  return whole ? evaluator.of(whole, null) : [fileValue(evaluator, file)];
}

export function fileValue(evaluator: Evaluator, file: ts.SourceFile): ObjectFields {
  const { named, whole, stars } = exportsOf(file);
  const others = (): Values => [
    ...evaluator.of(whole),
    ...stars.flatMap((star) => moduleValue(evaluator, star, file)),
  ];
  const elsewhere = (key: string): Values => {
    const sources = others();
    const found = valuesAt(sources, key);
    return found.length > 0 ? found : memberOf(ofKind(sources, "foreign"), key);
  };
  const self: ObjectFields = {
    kind: "fields",
    node: file,
    keys: () => {
      evaluator.project.consult(file, null);
      return distinct([...named.keys(), ...evaluator.nested(() => keysOf(others()), [])]);
    },
    get: (key) => {
      evaluator.project.consult(file, key);
      const exported = named.get(key);
      if (exported !== undefined) return evaluator.of(exported, null);
      if (key === "default") return whole ? evaluator.of(whole, null) : [self];
      return evaluator.once(file, () => elsewhere(key));
    },
  };
  return self;
}
