// What an expression may be, as far as reading the code can tell. An empty list is `undefined`.
import type { Callable, Invocation, ts } from "../syntax.js";

export type Values = readonly Value[];
export type Deferred = () => Values;

export type Value = (
  | { readonly kind: "unknown" }
  // The text has a `HOLE` for each part that is not known.
  | { readonly kind: "text"; readonly text: string }
  // One environment variable.
  | { readonly kind: "variable"; readonly name: string }
  // All the environment variables, or the result of checking them against a schema.
  | { readonly kind: "environment" }
  | { readonly kind: "list"; items(): Values[] }
  // A parameter whose argument is not known.
  | { readonly kind: "parameter"; readonly node: ts.ParameterDeclaration }
  | ObjectFields
  | Closure
  | Foreign
) & {
  /** The declaration that gave it its name. */
  readonly declaration?: ts.Node;
  /** The value as a string, with a `SETTING` for each part that comes from the configuration. */
  readonly template?: string;
};

/** An object, a module, an enum, a class or an instance of one. */
export interface ObjectFields {
  readonly kind: "fields";
  readonly node: ts.Node;
  keys(): string[];
  get(key: string): Values;
}

export interface Closure {
  readonly kind: "closure";
  readonly node: Callable;
  readonly frame: Frame | null;
  readonly self?: ObjectFields;
}

/** Something from a package or a global, with the steps that led to it: each a member or a call. */
export interface Foreign {
  readonly kind: "foreign";
  readonly module: string;
  readonly name: string;
  readonly parent: Foreign | null;
  readonly call: Invocation | null;
  readonly frame: Frame | null;
}

/** A call that is being followed. */
export interface Frame {
  readonly callable: ts.Node;
  readonly args: readonly Deferred[];
  readonly self: ObjectFields | undefined;
  readonly site: ts.Node;
  /** The frame that the function was made in. */
  readonly outer: Frame | null;
  readonly caller: Frame | null;
}

/** The key of a variable or of the configuration, inside a template. */
export const SETTING = /\uE000([^\uE001]*)\uE001/g;
export const GLOBAL = "globalThis";
export const UNKNOWN: Values = [{ kind: "unknown" }];
export const ENVIRONMENT: Values = [{ kind: "environment" }];

const VARIABLE_NAME = /^(?:\w*[A-Z][A-Z\d_]\w*|[a-z]+_\w+|[A-Z]|port)$/;
export const MAX_ALTERNATIVES = 16;

export function text(content: string): Values {
  return [{ kind: "text", text: content }];
}

/** Marks the values that cannot be followed as coming from this configuration key. */
export function asSetting(values: Values, key: string): Values {
  return values.map((value) =>
    /^(?:unknown|foreign|variable)$/.test(value.kind) ? { template: `\uE000${key}\uE001`, ...value } : value,
  );
}

export function list(items: () => Values[]): Values {
  return [{ kind: "list", items }];
}

export function foreign(module: string, name: string, parent: Foreign | null = null): Foreign {
  return { kind: "foreign", module, name, parent, call: null, frame: null };
}

export function ofKind<Kind extends Value["kind"]>(values: Values, kind: Kind): (Value & { kind: Kind })[] {
  return values.filter((value): value is Value & { kind: Kind } => value.kind === kind);
}

export function bounded(values: Values): Values {
  return values.length > MAX_ALTERNATIVES ? values.slice(0, MAX_ALTERNATIVES) : values;
}

export function itemsOf(values: Values): Values[] {
  return ofKind(values, "list").flatMap((value) => value.items());
}

/** These values, and the items of those that are lists. */
export function withItems(values: Values): Values {
  return values.some(({ kind }) => kind === "list") ? [...values, ...itemsOf(values).flat()] : values;
}

/** What picking one of these by a key that is not known may give. Only code is followed: a text would be a guess. */
export function anyOf(choices: Values): Values {
  return [...UNKNOWN, ...choices.filter(({ kind }) => kind === "closure" || kind === "fields")];
}

export function keysOf(values: Values): string[] {
  return ofKind(values, "fields").flatMap((value) => value.keys());
}

/** The values under these keys. Values that are not known objects give nothing. */
export function valuesAt(values: Values, ...keys: readonly string[]): Values {
  const found: Value[] = [];
  for (const value of ofKind(values, "fields")) for (const key of keys) found.push(...value.get(key));
  return found;
}

/** The steps of a foreign value, from the import on. */
export function stepsOf(value: Foreign): Foreign[] {
  const steps: Foreign[] = [];
  for (let step: Foreign | null = value; step !== null; step = step.parent) steps.push(step);
  return steps.reverse();
}

export function callsOf(value: Foreign): (Foreign & { call: Invocation })[] {
  return stepsOf(value).filter((step): step is Foreign & { call: Invocation } => step.call !== null);
}

/** The arguments of all these calls. */
export function argumentNodes(steps: readonly Foreign[]): ts.Node[] {
  return steps.flatMap(({ call }) => call?.arguments ?? []);
}

export function fromPackage(values: Values, module: RegExp): (Value & Foreign)[] {
  return ofKind(values, "foreign").filter((value) => module.test(value.module));
}

export function memberOf(values: Values, key: string): Values {
  return bounded(gathered(values, (value) => member(value, key)));
}

/** As `flatMap`, with a fast path for the common case of one value. */
export function gathered<Item>(values: Values, itemsIn: (value: Value) => readonly Item[]): readonly Item[] {
  return values.length === 1 ? itemsIn(values[0] as Value) : values.flatMap(itemsIn);
}

function member(value: Value, key: string): Values {
  switch (value.kind) {
    case "fields":
      return value.get(key);
    case "list":
      return /^\d+$/.test(key) ? (value.items()[Number(key)] ?? []) : UNKNOWN;
    case "environment":
      // A schema's result wraps the variables.
      if (["data", "value", "output", "parsed"].includes(key)) return ENVIRONMENT;
      return VARIABLE_NAME.test(key) ? asSetting([{ kind: "variable", name: key }], key) : UNKNOWN;
    case "foreign":
      return foreignMember(value, key);
    case "text":
      return key === "href" ? [value] : UNKNOWN;
    default:
      return UNKNOWN;
  }
}

function foreignMember(value: Foreign, key: string): Values {
  const { module, name } = value;
  const isEnvironment =
    key === "env" &&
    (module === GLOBAL ? /^(?:process|Bun|Deno)$/.test(name) : /^(?:node:)?process$/.test(module));
  return isEnvironment ? ENVIRONMENT : [foreign(module, key, value)];
}
