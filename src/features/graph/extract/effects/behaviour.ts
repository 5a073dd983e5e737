// What a piece of code calls, reads and writes, and which safeguards it has.

import type { EdgeKind, SourceLocation, Trait } from "../../../../../projections/graph/model.js";
import { isTestCode } from "../../../../../projections/graph/paths.js";
import type { Behaviour, Link } from "../facts.js";
import { flowsOf } from "../flows/handlers.js";
import type { Evaluator } from "../symbols/evaluator.js";
import { codeOf } from "../symbols/objects.js";
import { type ObjectFields, ofKind, type Value, type Values, valuesAt } from "../symbols/values.js";
import {
  calleeName,
  contains,
  type Invocation,
  isInvocation,
  Kind,
  lastName,
  placeOf,
  receiverOf,
  ts,
  walk,
} from "../syntax.js";
import { functionId, isSchema, isTrpcRouter, schemaId, unitId } from "../units.js";
import { requestsOf } from "./hosts.js";
import { traitsOfMiddleware } from "./middleware.js";
import { accessesAt } from "./tables.js";
import { traitsAt } from "./traits.js";
import { isSecretVariable, variablesReadAt } from "./variables.js";

const CHECKS_AGAINST = /^(?:(?:safeP|p)arse(?:Async)?|validate\w*|assert|is|Check|Decode)$/;
const NEVER_RUN = new Set([Kind.ImportDeclaration, Kind.ExportDeclaration, Kind.InterfaceDeclaration]);
const RUNS = /^(?:run|execute|handle|invoke)(?:Tool)?$/;
const MAX_INLINED = 64;

/** What a function or a file does. The functions that it declares are nodes of their own. */
export function behaviourOfUnit(evaluator: Evaluator, unit: ts.Node): Behaviour {
  const place = ts.isSourceFile(unit) ? { file: unit.fileName, line: 1 } : placeOf(unit);
  return new Observer(evaluator, place, false).observe([unit]);
}

/** What these handlers, middleware and options do when they run. */
export function behaviourOfHandlers(
  evaluator: Evaluator,
  place: SourceLocation,
  handlers: readonly ts.Node[],
  known: readonly Trait[] = [],
  skipped: readonly ts.Node[] = [],
): Behaviour {
  const flows = flowsOf(evaluator, "route", handlers, skipped);
  return { ...observed(evaluator, place, handlers, known, skipped), flows };
}

/** As `behaviourOfHandlers`. `definition` holds the tool's schema and handler. */
export function behaviourOfTool(
  evaluator: Evaluator,
  place: SourceLocation,
  handlers: readonly ts.Node[],
  known: readonly Trait[],
  definition: Values,
): Behaviour {
  const flows = flowsOf(evaluator, "tool", handlers, [], definition);
  return { ...observed(evaluator, place, handlers, known, []), flows };
}

function observed(
  evaluator: Evaluator,
  place: SourceLocation,
  handlers: readonly ts.Node[],
  known: readonly Trait[],
  skipped: readonly ts.Node[],
): Behaviour {
  const { links, traits } = new Observer(evaluator, place, true).observe(handlers, new Set(skipped));
  const named = traitsOfMiddleware(evaluator, handlers);
  return { ...place, links, traits: [...traits, ...named, ...known] };
}

class Observer {
  readonly #evaluator: Evaluator;
  readonly #place: SourceLocation;
  readonly #isHandler: boolean;
  /** Reads and requests in test code are not the program's. */
  readonly #isTest: boolean;
  readonly #links: Link[] = [];
  readonly #traits = new Set<Trait>();
  readonly #roots = new Set<ts.Node>();

  constructor(evaluator: Evaluator, place: SourceLocation, isHandler: boolean) {
    this.#evaluator = evaluator;
    this.#place = place;
    this.#isHandler = isHandler;
    this.#isTest = isTestCode(place.file);
  }

  observe(nodes: readonly ts.Node[], skipped?: ReadonlySet<ts.Node>): Behaviour {
    for (const node of nodes) this.#roots.add(node);
    // A visit adds more roots: the functions that are used but are not graph nodes.
    for (const root of this.#roots) walk(root, (node) => !skipped?.has(node) && this.#visit(node, root));
    return { ...this.#place, links: this.#links, traits: [...this.#traits] };
  }

  /** Returns false to skip the node's children. */
  #visit(node: ts.Node, root: ts.Node): boolean {
    if (NEVER_RUN.has(node.kind) || ts.isTypeNode(node)) return false;
    // A decorator such as `ApiBearerAuth` only describes a check.
    if (ts.isDecorator(node) && this.#evaluator.isFrom(node.expression, /^@nestjs\/swagger$/)) return false;
    const unit = node === root && !this.#isHandler ? null : unitId(node);
    if (unit !== null) {
      if (!ts.isSourceFile(root)) this.#link(this.#isHandler ? "calls" : "registers", unit, node);
      return false;
    }
    if (!this.#isTest && node.kind !== Kind.Identifier) this.#effects(node);
    if (isReference(node)) for (const value of this.#evaluator.of(node)) this.#use(value, node);
    return true;
  }

  #effects(node: ts.Node): void {
    for (const trait of traitsAt(node)) this.#traits.add(trait);
    if (isInvocation(node)) this.#invocation(node);
    for (const { to, writes } of accessesAt(this.#evaluator, node))
      this.#link(writes ? "writes" : "reads", to, node);
    for (const name of variablesReadAt(this.#evaluator, node)) this.#variable(name, node);
  }

  #invocation(call: Invocation): void {
    for (const { host, acts, setup } of requestsOf(this.#evaluator, call)) {
      if (host !== null) this.#link("calls", `external:${host}`, call);
      if (host !== null && acts) this.#link("writes", `external:${host}`, call);
      if (acts) this.#traits.add("acts");
      for (const argument of setup) this.#inline(argument);
    }
    const [first] = call.arguments ?? [];
    if (/^[A-Z][A-Z\d_]+$/.test(lastName(first)))
      for (const { name } of ofKind(this.#evaluator.of(call), "variable")) this.#variable(name, call);
    const checked = CHECKS_AGAINST.test(calleeName(call)) ? [receiverOf(call.expression), first] : [];
    if (checked.some((node) => this.#evaluator.of(node).some(isSchema))) this.#traits.add("validates");
  }

  #use(value: Value, node: ts.Node): void {
    // Each procedure of a tRPC router is an endpoint of its own, and not part of the adapter's.
    if (value.kind === "foreign" && isTrpcRouter(value)) return;
    const schema = schemaId(value);
    const called = functionId(value);
    if (value.kind === "variable") this.#variable(value.name, node);
    else if (schema !== null) this.#link("validates", schema, node);
    else if (called !== null) this.#link("calls", called, node);
    else if (value.kind === "closure") this.#inline(value.node);
    else if (value.kind === "fields") this.#useObject(value, node);
  }

  #useObject(object: Value & ObjectFields, node: ts.Node): void {
    const { parent } = node;
    // A handler may be a class, which the framework then creates and runs.
    const isHandler = ts.isPropertyAssignment(parent) && lastName(parent.name) === "handler";
    const methods = isHandler ? valuesAt([object], ...object.keys().filter((key) => RUNS.test(key))) : [];
    for (const method of ofKind(methods, "closure")) this.#use(method, node);
    for (const id of ts.isNewExpression(parent) ? codeOf(object).map(unitId) : [])
      if (id !== null) this.#link("calls", id, node);
    // Shared headers are how a secret often reaches a request.
    if (object.declaration && ts.isObjectLiteralExpression(object.node) && /header/i.test(lastName(node)))
      this.#inline(object.node);
  }

  #inline(node: ts.Node): void {
    if (this.#roots.size < MAX_INLINED && ![...this.#roots].some((root) => contains(root, node)))
      this.#roots.add(node);
  }

  #variable(name: string, node: ts.Node): void {
    this.#link(isSecretVariable(name) ? "uses_secret" : "reads", `env:${name}`, node);
  }

  #link(kind: EdgeKind, to: Link["to"], node: ts.Node): void {
    const { file, line } = placeOf(node);
    this.#links.push({ kind, to, line: file === this.#place.file ? line : this.#place.line });
  }
}

function isReference(node: ts.Node): boolean {
  if (node.kind !== Kind.Identifier)
    return node.kind === Kind.PropertyAccessExpression || node.kind === Kind.ElementAccessExpression;
  const parent = node.parent as ts.BindingElement;
  return (parent.name !== node && parent.propertyName !== node) || ts.isShorthandPropertyAssignment(parent);
}
