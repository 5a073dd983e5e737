// Safeguards have no common API, so they are recognised by their names and their responses.
import { identifierWords, type Trait } from "../../../../../projections/graph/model.js";
import { cached } from "../../../../../projections/kernel/lists.js";
import { passesOn } from "../routes/handlers.js";
import { dottedName, type Invocation, isCallable, isInvocation, Kind, lastName, ts } from "../syntax.js";

/** These are tried on a name's words, in lower case with a space before and after each. */
const BY_WORDS: readonly (readonly [Trait, RegExp])[] = [
  [
    "audits",
    / audit(?:ed|or|ing|s)? | (?:log|record|track) (?:\w+ )?(?:event|action|activity|call|invocation) | activity log /,
  ],
  [
    "redacts",
    / (?:redact|mask|scrub|obfuscat|censor)(?:e|ed|or|er|ion)? | saniti[sz]e (?:secret|error|log|token|header|output)s? /,
  ],
  [
    "authorizes",
    / (?:auth|authenticat\w+|authori[sz](?:e|ed|er)|permissions?|permitted|rbac|acl|guards?|protect(?:ed)?|jwt|approval|elicit) (?!headers? |client |token |url |sign )| (?:require|check|assert|ensure|verify|has|is|enforce|validate|with) (?:\w+ )?(?:scopes?|roles?|access|admin|user|session|login|owner|allowed|signature|token|policy|authorization|api key) | (?:get|current) (?:\w+ )?(?:session|current user) | current user | can \w+ | construct event /,
  ],
  [
    "validates",
    / (?:validat(?:e|or|ion)|celebrate|assert (?:safe|valid)|check schema|safe parse|parse (?:request|body|input|args|params)) (?!token |session |signature |api key )|^ (?:z|v|tb) validator /,
  ],
  ["logs", /^ (?:this |ctx |req |request |fastify )?(?:console|logger|log) /],
];

const REFUSAL =
  /unauthori[sz]ed|unauthenticated|forbidden|permission denied|access denied|not (?:allowed|permitted|authori[sz]ed)/i;
const LENIENT = new Map([
  ["passthrough", Kind.TrueKeyword],
  ["credentialsRequired", Kind.FalseKeyword],
]);
const REQUEST = /^_?(?:req|request|ctx|context|c|event)$/;
const REQUEST_PART = /^(?:body|query|json|text|formData|searchParams|parseBody)$/;

const byName = new Map<string, Trait[]>();

export function traitsOfName(name: string): Trait[] {
  return cached(byName, name, matchTraits);
}

function matchTraits(name: string): Trait[] {
  const words = ` ${identifierWords(name)} `;
  const traits = BY_WORDS.filter(([, pattern]) => pattern.test(words)).map(([trait]) => trait);
  return words.includes(" optional ") ? traits.filter((trait) => trait !== "authorizes") : traits;
}

/** Whether a call only learns who the caller is: a parameter's decorator, or middleware that is told to refuse nobody. */
export function letsAnyoneIn({ parent, arguments: args }: Invocation): boolean {
  if (ts.isDecorator(parent))
    return ts.isParameter(parent.parent) && /user/i.test(dottedName(parent.expression));
  const [options] = args ?? [];
  return (
    options !== undefined &&
    ts.isObjectLiteralExpression(options) &&
    options.properties.some(
      (option) =>
        ts.isPropertyAssignment(option) && LENIENT.get(lastName(option.name)) === option.initializer.kind,
    )
  );
}

export function traitsAt(node: ts.Node): Trait[] {
  if (isInvocation(node)) {
    if (letsAnyoneIn(node)) return [];
    const name = dottedName(node);
    const traits: Trait[] = REFUSAL.test(name) ? ["authorizes"] : traitsOfName(name);
    return traits.filter((trait) => trait !== "authorizes" || !isIgnored(node));
  }
  if (ts.isPropertyAccessExpression(node)) {
    // This is the 400 of JSON-RPC.
    if (node.name.text === "InvalidParams") return ["validates"];
    return isInput(node) ? ["takes_input"] : [];
  }
  const isLiteral = ts.isNumericLiteral(node) || ts.isStringLiteralLike(node) || ts.isTemplateHead(node);
  return isLiteral && !isStatusCheck(node) ? traitsOfResponse(node.text) : [];
}

/** Whether an empty `catch` drops the call's failure, so that it refuses nobody. */
function isIgnored(call: ts.Node): boolean {
  const attempt = ts.findAncestor(call, (outer) => ts.isFunctionLike(outer) || ts.isTryStatement(outer));
  return (
    attempt !== undefined && ts.isTryStatement(attempt) && attempt.catchClause?.block.statements.length === 0
  );
}

function isInput(access: ts.PropertyAccessExpression): boolean {
  const { text: part } = access.name;
  if (!REQUEST_PART.test(part) || !REQUEST.test(lastName(access.expression))) return false;
  // In a Next.js route with parameters, `query` mostly holds just those, which are ids to look up.
  if (part === "query" && access.getSourceFile().fileName.includes("[")) return false;
  // Middleware that tidies or logs the body of every request gives no route an input.
  const reader = ts.findAncestor(access, isCallable);
  return reader === undefined || !passesOn(reader);
}

function traitsOfResponse(answer: string): Trait[] {
  if (/^40[13]$/.test(answer) || (answer.length < 80 && REFUSAL.test(answer))) return ["authorizes"];
  return /^(?:400|422)$/.test(answer) ? ["validates"] : [];
}

/** Code that checks another server's 401 is not refusing a caller. */
function isStatusCheck(literal: ts.Node): boolean {
  const isStatusTest = (test: ts.Node): boolean =>
    ts.isBinaryExpression(test) &&
    [test.left, test.right].some(ts.isNumericLiteral) &&
    /status|code/i.test(lastName(test.left));
  const found = ts.findAncestor(literal.parent, (outer) => {
    if (ts.isFunctionLike(outer)) return "quit";
    if (ts.isCaseClause(outer)) return ts.isNumericLiteral(outer.expression);
    return isStatusTest(ts.isIfStatement(outer) ? outer.expression : outer);
  });
  return found !== undefined;
}
