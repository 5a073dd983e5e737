// Safeguards have no common API, so they are recognised by their names and their responses.
import { identifierWords, type Trait } from "../../../../../projections/graph/model.js";
import { cached } from "../../../../../projections/kernel/lists.js";
import { passesOn } from "../routes/handlers.js";
import { dottedName, isCallable, isInvocation, lastName, ts } from "../syntax.js";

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
    / (?:validat(?:e|or|ion)|celebrate|check schema|safe parse|parse (?:request|body|input|args|params)) (?!token |session |signature |api key )|^ (?:z|v|tb) validator /,
  ],
  ["logs", /^ (?:this |ctx |req |request |fastify )?(?:console|logger|log) /],
];

const REFUSAL =
  /unauthori[sz]ed|unauthenticated|forbidden|permission denied|access denied|not (?:allowed|permitted|authori[sz]ed)/i;
const REQUEST = /^_?(?:req|request|ctx|context|c|event)$/;
const REQUEST_PART = /^(?:body|query|json|text|formData|searchParams|parseBody)$/;

const byName = new Map<string, Trait[]>();

export function traitsOfName(name: string): Trait[] {
  return cached(byName, name, matchTraits);
}

function matchTraits(name: string): Trait[] {
  const words = ` ${identifierWords(name)} `;
  return BY_WORDS.filter(([, pattern]) => pattern.test(words)).map(([trait]) => trait);
}

export function traitsAt(node: ts.Node): Trait[] {
  if (isInvocation(node)) {
    const name = dottedName(node);
    return REFUSAL.test(name) ? ["authorizes"] : traitsOfName(name);
  }
  if (ts.isPropertyAccessExpression(node)) return isInput(node) ? ["takes_input"] : [];
  const isLiteral = ts.isNumericLiteral(node) || ts.isStringLiteralLike(node) || ts.isTemplateHead(node);
  return isLiteral && !isStatusCheck(node) ? traitsOfResponse(node.text) : [];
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
