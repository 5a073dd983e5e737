// Calls that leave the program: HTTP requests, the SDKs of well-known services, mail and child processes.
import { argumentsOf, frameOf } from "../symbols/calls.js";
import type { Evaluator } from "../symbols/evaluator.js";
import { HOLE, joined, patternsOf, textsOf } from "../symbols/texts.js";
import {
  argumentNodes,
  type Closure,
  callsOf,
  type Foreign,
  type Frame,
  GLOBAL,
  gathered,
  ofKind,
  stepsOf,
  text,
  type Values,
  valuesAt,
} from "../symbols/values.js";
import { calleeName, dottedName, findAll, type Invocation, lastName, perNode, ts } from "../syntax.js";

interface OutgoingCall {
  /** Null if it is not known, or the call is not to a host. */
  readonly host: string | null;
  /** Whether the call changes something outside the program. */
  readonly acts: boolean;
  /** The arguments that its client was made with. */
  readonly setup: readonly ts.Node[];
}

const HTTP_CLIENT =
  /^(?:axios|got|ky|ofetch|superagent|undici|(?:node|cross|isomorphic)-fetch|(?:node:)?https?)$/;
const VERB = /^(?:get|head|post|put|patch|delete)$/;
const MAY_REQUEST = /fetch|request|api|http|call|send|axios|^(?:got|ky|get|post|put|patch|delete)$/i;
const CHANGING =
  /^(?:create|update|delete|del|remove|send|post|put|patch|add|set|merge|cancel|refund|publish|upload|archive|append|insert|invite|capture|pay)(?![a-z])/i;
/** A POST to these only reads: models, search engines, and paths such as `/search`. */
const READ_ONLY_HOST =
  /openai|anthropic|generativelanguage|openrouter|mistral|groq|cohere|perplexity|replicate\.com|huggingface|deepseek|deepgram|elevenlabs|\b(?:x|together|stability|fireworks|exa|jina)\.(?:ai|xyz)|fal\.run|tavily|serper|captcha/;
const READ_ONLY_PATH =
  /\/(?:search|query|scrape|extract|parse|inspect|introspect|lookup|translate|embeddings?|rerank|completions|predict(?:ions)?|oauth2?|token|access_token|siteverify)\b/;
const NOT_EXTERNAL = /^(?:localhost|127\.|0\.0\.0\.0$)|\.localhost$/;
const MAX_WRAPPERS = 3;
const MAX_FOLLOWED = 8;

const SDKS: readonly (readonly [module: RegExp, host: string | null, acting?: RegExp])[] = [
  [/^(?:octokit|@octokit\/(?:rest|core|request)|@actions\/github)$/, "api.github.com"],
  [/^stripe$/, "api.stripe.com"],
  [/^@slack\/(?:web-api|webhook)$/, "slack.com"],
  [/^resend$/, "api.resend.com"],
  [/^@sendgrid\/mail$/, "api.sendgrid.com", /^send/],
  [/^postmark$/, "api.postmarkapp.com"],
  [/^twilio$/, "api.twilio.com"],
  [/^@linear\/sdk$/, "api.linear.app"],
  [/^@notionhq\/client$/, "api.notion.com"],
  [
    /^googleapis$/,
    "www.googleapis.com",
    /^(?:batch)?(?:create|insert|update|patch|modify|append|move|trash|delete|send)$/i,
  ],
  [/^(?:openai|@ai-sdk\/openai)$/, "api.openai.com"],
  [/^(?:@anthropic-ai\/sdk|@ai-sdk\/anthropic)$/, "api.anthropic.com"],
  [/^@aws-sdk\/client-/, "amazonaws.com", /^(?:Put|Delete|Send|Create|Update|Publish)/],
  [/^nodemailer$/, null, /^sendMail$/],
  [/^(?:(?:node:)?child_process|execa)$/, null, /^(?:exec|spawn|fork|default)/],
];

const requestLikeIn = perNode((node: Closure["node"]) =>
  findAll(node, ts.isCallExpression)
    .filter((call) => MAY_REQUEST.test(calleeName(call)) || isOnGivenClient(call, node))
    .slice(0, MAX_FOLLOWED),
);

/** As in `(gmail) => gmail.users.labels.create()`, where only the caller knows what the client is. */
function isOnGivenClient(call: Invocation, { parameters }: Closure["node"]): boolean {
  const [first, ...rest] = dottedName(call).split(".");
  return rest.length > 1 && parameters.some(({ name }) => lastName(name) === first);
}

/** A wrapper is followed with this call's arguments, so that a caller that only reads is not taken to write. */
export function requestsOf(
  evaluator: Evaluator,
  call: Invocation,
  frame: Frame | null = null,
  depth = 0,
): readonly OutgoingCall[] {
  return gathered(evaluator.of(call.expression, frame), (callee) => {
    if (callee.kind === "foreign")
      return isHttp(callee)
        ? httpRequests(evaluator, callee, call, frame)
        : sdkRequests(evaluator, callee, call, frame);
    if (callee.kind !== "closure" || depth === MAX_WRAPPERS || !call.arguments?.length) return [];
    const inner = frameOf(callee, argumentsOf(evaluator, call, frame), call, frame);
    return requestLikeIn(callee.node).flatMap((next) => requestsOf(evaluator, next, inner, depth + 1));
  });
}

function isHttp({ module, name, call }: Foreign): boolean {
  if (module === GLOBAL) return call === null && /^(?:\$?fetch|WebSocket|EventSource)$/.test(name);
  return (
    HTTP_CLIENT.test(module) &&
    (VERB.test(name) || /^(?:default|fetch|ofetch|got|request|create|extend)$/.test(name)) &&
    (call !== null) === /^(?:create|extend)$/.test(name)
  );
}

function httpRequests(
  evaluator: Evaluator,
  client: Foreign,
  call: Invocation,
  frame: Frame | null,
): OutgoingCall[] {
  const [first = [], second = []] = argumentsOf(evaluator, call, frame)
    .slice(0, 2)
    .map((argument) => argument());
  const settings = callsOf(client).flatMap((step) => evaluator.firstArgument(step));
  const options = VERB.test(client.name) ? settings : [...first, ...second, ...settings];
  const given = valuesAt(options, "method");
  // If the callers choose the method, they are judged, and the wrapper's default is ignored.
  const isChosenByCaller = frame === null && given.some(({ kind }) => kind !== "text");
  const methods = VERB.test(client.name) ? [client.name] : textsOf(isChosenByCaller ? [] : given);
  const changes = methods.some((method) => /^(?:post|put|patch|delete)$/i.test(method));
  return patternsOf(urlsOf(first, options)).flatMap((url) => {
    const host = /^(?:https?|wss?):\/\/(?:[^/@]*@)?(?:\0\.)*([a-z\d.-]+)(?:[:/?#\0]|$)/i
      .exec(url)?.[1]
      ?.toLowerCase();
    if (host === undefined ? !url.startsWith(HOLE) && !url.includes("://") : NOT_EXTERNAL.test(host))
      return [];
    const isWhole = host !== undefined && /\.[a-z\d]+$/.test(host);
    const acts = changes && !onlyReads(url, call);
    return [{ host: isWhole ? host : null, acts, setup: argumentNodes(callsOf(client)) }];
  });
}

function urlsOf(first: Values, options: Values): Values {
  const host = valuesAt(options, "hostname", "host");
  if (host.length > 0) return joined(text("https://"), host);
  const base = valuesAt(options, "baseURL", "prefixUrl");
  const path = [...first, ...valuesAt(options, "url")];
  return base.length > 0 ? joined(joined(base, text("/")), path) : path;
}

function onlyReads(url: string, call: Invocation): boolean {
  if (!/\/graphql\b/.test(url)) return READ_ONLY_HOST.test(url) || READ_ONLY_PATH.test(url);
  // GraphQL uses POST for everything, so only the text tells a query from a mutation.
  const code = call.getSourceFile().text;
  return /["'`]\s*query\b[^"'`]*\{/.test(code) && !/\bmutation\b/.test(code);
}

function sdkRequests(
  evaluator: Evaluator,
  callee: Foreign,
  call: Invocation,
  frame: Frame | null,
): OutgoingCall[] {
  const [, host, acting = CHANGING] = SDKS.find(([module]) => module.test(callee.module)) ?? [];
  const isSetup = ts.isNewExpression(call) || (host !== null && stepsOf(callee).length < 2);
  const isLocal = /^(?:then|catch|map|filter|forEach|on|constructEvent\w*)$/.test(callee.name);
  if (host === undefined || isSetup || isLocal) return [];
  // LongList clients have one method, and say what to do in its argument.
  const argument = /^(?:request|send)$/.test(callee.name) ? evaluator.of(call.arguments?.[0], frame) : [];
  const asked = [callee.name, ...textsOf(argument), ...ofKind(argument, "foreign").map(({ name }) => name)];
  const acts = asked.some((name) => acting.test(name)) && !READ_ONLY_HOST.test(host ?? "");
  return [{ host, acts, setup: argumentNodes(callsOf(callee)) }];
}
