// Walks a handler in the order in which it runs, and enters each function that is given input.
import type { Flow } from "../../../../../projections/graph/model.js";
import { argumentsOf, frameOf } from "../symbols/calls.js";
import type { Evaluator } from "../symbols/evaluator.js";
import { type Closure, type Frame, ofKind } from "../symbols/values.js";
import {
  bare,
  calleeName,
  contains,
  type Invocation,
  isCallable,
  isInvocation,
  Kind,
  lastName,
  receiverOf,
  ts,
} from "../syntax.js";
import { assertedBy, exits, limitedKeys, type Proof, provedBy } from "./checks.js";
import { resultOf, sinkAt } from "./sinks.js";
import { madeOf, memberTaint, stepAt, type Taint, withStep, worstOf } from "./taint.js";
import type { Variables } from "./variables.js";

const MAX_NODES = 20_000;
const MAX_CALL_DEPTH = 12;
const CHOICES = new Set([Kind.BarBarToken, Kind.QuestionQuestionToken]);
const EXTENDS = new Set([Kind.PlusEqualsToken, Kind.BarBarEqualsToken, Kind.QuestionQuestionEqualsToken]);

export class Follower {
  /** The first flow to each kind of sink. */
  readonly flows = new Map<Flow["sink"], Flow>();
  readonly #evaluator: Evaluator;
  readonly #variables: Variables;
  readonly #running: { readonly code: ts.Node; readonly returned: (Taint | null)[] }[] = [];
  readonly #skipped: ReadonlySet<ts.Node>;
  #frame: Frame | null = null;
  #visited = 0;

  constructor(evaluator: Evaluator, variables: Variables, skipped: ReadonlySet<ts.Node>) {
    this.#skipped = skipped;
    this.#evaluator = evaluator;
    this.#variables = variables;
  }

  /** Returns the taint of the function's result. */
  enter(callee: Closure, args: readonly (Taint | null)[], call?: Invocation): Taint | null {
    const { node: code } = callee;
    if (code.body === undefined || this.#running.some((other) => other.code === code)) return null;
    if (this.#running.length >= MAX_CALL_DEPTH) return this.#giveUp();
    const [caller, returned] = [this.#frame, [] as (Taint | null)[]];
    this.#frame = call
      ? frameOf(callee, argumentsOf(this.#evaluator, call, caller), call, caller)
      : callee.frame;
    for (const [index, parameter] of code.parameters.entries())
      this.#variables.bind(
        parameter,
        parameter.dotDotDotToken ? worstOf(args.slice(index)) : (args[index] ?? null),
      );
    this.#running.push({ code, returned });
    returned.push(this.visit(code.body));
    this.#running.pop();
    this.#frame = caller;
    return worstOf(returned);
  }

  /** Returns the taint of an expression, and null for a statement. */
  visit(given: ts.Node | undefined): Taint | null {
    if (given === undefined || this.#skipped.has(given)) return null;
    if (++this.#visited > MAX_NODES) return this.#giveUp();
    const node = bare(given);
    if (ts.isIdentifier(node)) return this.#variables.read(node);
    if (ts.isPropertyAccessExpression(node))
      return this.#variables.member(this.visit(node.expression), node.name.text, node);
    if (ts.isElementAccessExpression(node)) {
      const [owner, key] = [this.visit(node.expression), node.argumentExpression];
      return ts.isStringLiteralLike(key) ? this.#variables.member(owner, key.text, node) : madeOf([owner]);
    }
    if (isInvocation(node)) return this.#call(node);
    if (ts.isBinaryExpression(node)) return this.#binary(node);
    if (ts.isTemplateExpression(node))
      return madeOf(node.templateSpans.map((span) => this.visit(span.expression)));
    if (ts.isArrayLiteralExpression(node)) return madeOf(node.elements.map((item) => this.visit(item)));
    if (ts.isSpreadElement(node)) return this.visit(node.expression);
    if (ts.isObjectLiteralExpression(node)) return this.#object(node);
    if (ts.isConditionalExpression(node)) return this.#branch(node.condition, node.whenTrue, node.whenFalse);
    if (!isCallable(node) && !ts.isClassLike(node) && !ts.isTypeNode(node)) this.#statement(node);
    return null;
  }

  #statement(node: ts.Node): void {
    if (ts.isVariableDeclaration(node)) this.#variables.bind(node, this.visit(node.initializer));
    else if (ts.isReturnStatement(node)) {
      const result = this.visit(node.expression);
      this.#running.at(-1)?.returned.push(result && { ...result });
    } else if (ts.isIfStatement(node)) {
      this.#branch(node.expression, node.thenStatement, node.elseStatement);
      if (exits(node.thenStatement)) this.#assume(provedBy(node.expression, false));
    } else if (ts.isForOfStatement(node) || ts.isForInStatement(node)) {
      const item = madeOf([this.visit(node.expression)]);
      if (ts.isVariableDeclarationList(node.initializer))
        for (const declaration of node.initializer.declarations) this.#variables.bind(declaration, item);
      this.visit(node.statement);
    } else if (ts.isExpressionStatement(node)) {
      this.visit(node.expression);
      this.#assume(assertedBy(node));
    } else ts.forEachChild(node, (child) => void this.visit(child));
  }

  #branch(condition: ts.Node, whenTrue: ts.Node, whenFalse: ts.Node | undefined): Taint | null {
    this.visit(condition);
    const results = [whenTrue, whenFalse].map((branch, index) => {
      const before = this.#assume(provedBy(condition, index === 0));
      const result = this.visit(branch);
      const copy = result && { ...result };
      for (const [taint, sinks] of before.reverse()) taint.sinks = sinks;
      return copy;
    });
    return worstOf(results);
  }

  /** Returns what is needed to undo it. */
  #assume(proofs: readonly Proof[]): (readonly [Taint, Taint["sinks"]])[] {
    return proofs.flatMap(([node, safeFor]) => {
      const taint = this.visit(node);
      if (taint?.shape !== "value") return [];
      const { sinks } = taint;
      taint.sinks = sinks.filter((sink) => !safeFor.includes(sink));
      return [[taint, sinks] as const];
    });
  }

  #binary(node: ts.BinaryExpression): Taint | null {
    const { kind } = node.operatorToken;
    const [left, right] = [this.visit(node.left), this.visit(node.right)];
    if (kind === Kind.PlusToken) return madeOf([left, right]);
    if (kind === Kind.AmpersandAmpersandToken) return right;
    if (CHOICES.has(kind)) return worstOf([left, right]);
    if (kind !== Kind.EqualsToken && !EXTENDS.has(kind)) return null;
    this.#variables.assign(node.left, kind === Kind.EqualsToken ? right : madeOf([left, right]));
    return right;
  }

  #object({ properties }: ts.ObjectLiteralExpression): Taint | null {
    const members = new Map<string, Taint | null>();
    let rest: Taint | null = null;
    for (const property of properties) {
      if (ts.isSpreadAssignment(property)) {
        const spread = this.visit(property.expression);
        for (const [key, taint] of spread?.members ?? []) members.set(key, taint);
        if (spread?.shape === "value") rest = spread;
      } else
        members.set(
          lastName(property.name),
          this.visit(ts.isPropertyAssignment(property) ? property.initializer : property.name),
        );
    }
    const worst = rest ?? worstOf([...members.values()]);
    return worst && { ...worst, shape: rest ? "value" : "record", members };
  }

  #call(call: Invocation): Taint | null {
    const [name, receiver, nodes] = [calleeName(call), receiverOf(call.expression), call.arguments ?? []];
    const holder = this.visit(receiver);
    const owner = holder?.shape === "request" ? memberTaint(holder, name, call) : holder;
    const args = nodes.map((node) => this.visit(node));
    const hasInput = args.some((one) => one !== null);
    const callees = ofKind(this.#evaluator.of(call.expression, this.#frame), "closure");
    // A nested function may use input without being given it.
    const entered = callees.filter(
      ({ node }) => hasInput || this.#running.some(({ code }) => contains(code, node)),
    );
    const passed = args.map((one) => withStep(one, call, `it is passed to ${name}`));
    const results = entered.map((callee) => this.enter(callee, passed, call));
    if (callees.length === 0 && hasInput) this.#library(call, args);
    const callbacks = nodes.map(bare).filter(isCallable);
    const given = callbacks.map((node) =>
      this.enter({ kind: "closure", node, frame: this.#frame }, [madeOf([owner])]),
    );
    if (callees.length > 0) return /escape|saniti[sz]e|quote/i.test(name) ? null : worstOf(results);
    if (/^(?:map|flatMap|then)$/.test(name))
      return callbacks.length > 0 || lastName(nodes[0]) === "Number" ? madeOf(given) : madeOf([owner]);
    return resultOf(call, owner, args);
  }

  #library(call: Invocation, args: readonly (Taint | null)[]): void {
    const [name, receiver] = [calleeName(call), receiverOf(call.expression)];
    if (receiver && /^(?:push|unshift)$/.test(name))
      this.#variables.assign(receiver, madeOf([this.visit(receiver), ...args]));
    if (/^(?:safeP|p)arse(?:Async)?$/.test(name))
      this.#variables.limit(limitedKeys(this.#evaluator, this.#evaluator.of(receiver, this.#frame)));
    const [sink, taint] = sinkAt(this.#evaluator, call, this.#frame, args) ?? [];
    if (sink && taint?.sinks.includes(sink) && !this.flows.has(sink))
      this.flows.set(sink, { sink, steps: [...taint.steps, stepAt(call, `it reaches ${name}`)] });
  }

  #giveUp(): null {
    this.flows.set("unknown", { sink: "unknown", steps: [] });
    return null;
  }
}
