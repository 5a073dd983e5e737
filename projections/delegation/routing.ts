// How risky a piece of work is, and which worker the policy allows for it.

import { firstFew } from "../kernel/text.js";
import { isDocument, isInTree, isSecretFile, overlap, stemOf, within } from "../shared/paths.js";
import { type DelegationPolicy, type Endpoint, Risk, type Worker, type WorkKind } from "./policy.js";

export interface Work {
  readonly kind: WorkKind;
  /** Files, folders or patterns. */
  readonly scope: readonly string[];
}

export interface WorkRoute {
  /** Null if the work should stay with whoever asked. */
  readonly worker: string | null;
  readonly kind: WorkKind;
  readonly risk: Risk | "unknown";
  readonly refused: readonly { readonly worker: string; readonly reason: string }[];
}

/** A caller's filter can only narrow the policy. */
interface RouteFilter {
  readonly endpoints?: readonly Endpoint[] | undefined;
  readonly worker?: string | undefined;
}

const SENSITIVE_SUBJECT =
  /(?:^|[/._-])(?:auth|authn|authz|authentication|authorization|security|secrets?|credentials?|billing|payments?|migrations?|deploy(?:ment)?)(?:$|[/._-])/i;
const SENSITIVE_FILE =
  /^\.github(?:\/|$)|(?:^|\/)(?:cairn\.json|package\.json|Dockerfile|AGENTS\.md|CLAUDE\.md)$/i;
/** A text file may hold secrets, and a page in a hidden folder may instruct an agent. */
const MORE_THAN_PROSE = /\.txt$|(?:^|\/)\./i;
export const WIDE_FILES = 20;

export function sensitiveAmong(paths: readonly string[], { sensitivePaths }: DelegationPolicy): string[] {
  const isListed = within(sensitivePaths);
  const folders = sensitivePaths.map(stemOf).filter((stem) => stem !== ".");
  return paths.filter(
    (path) =>
      (SENSITIVE_SUBJECT.test(path) && (!isDocument(path) || MORE_THAN_PROSE.test(path))) ||
      SENSITIVE_FILE.test(path) ||
      isSecretFile(path) ||
      !isInTree(path) ||
      isListed(path) ||
      overlap([stemOf(path)], folders),
  );
}

/** Work with no bounded scope is treated as high risk, since nobody knows what it will touch. */
export function riskOf({ kind, scope }: Work, policy: DelegationPolicy): Risk {
  const isUnbounded = scope.length === 0 || scope.some((path) => stemOf(path) === ".");
  if (kind === "release" || isUnbounded || sensitiveAmong(scope, policy).length > 0) return "high";
  return scope.length > WIDE_FILES ? "medium" : "low";
}

export function workKindOf(scope: readonly string[]): WorkKind {
  const all = (test: (path: string) => boolean): boolean => scope.length > 0 && scope.every(test);
  if (all((path) => isDocument(path) || /^docs?(?:\/|$)/i.test(path))) return "documentation";
  return all((path) => /(?:^|[/._])(?:tests?|spec)(?:$|[/._])/i.test(path)) ? "tests" : "code";
}

/** Why this worker may not have this work. Null if it may. */
export function objectionTo(worker: Worker, work: Work, policy: DelegationPolicy): string | null {
  const { endpoints, kinds, maxRisk } = policy.routing;
  const risk = riskOf(work, policy);
  const mayWrite = within(worker.writeScope ?? ["."]);
  const beyond = work.scope.filter((path) => !mayWrite(path) && !mayWrite(`${path.replace(/\/$/, "")}/*`));
  if (!endpoints.includes(worker.endpoint)) return `policy allows no ${worker.endpoint} endpoint`;
  if (!kinds.includes(work.kind)) return `policy lets no ${work.kind} work be delegated`;
  if (!worker.kinds.includes(work.kind)) return `it takes no ${work.kind} work`;
  if (beyond.length > 0) return `it may not write ${firstFew(beyond, 3)}`;
  const isTooRisky = Risk.literals.indexOf(risk) > Risk.literals.indexOf(maxRisk);
  if (!isTooRisky) return null;
  return work.scope.length === 0
    ? "no file is in scope"
    : `the risk is ${risk}, and policy allows up to ${maxRisk}`;
}

export function routeOf(
  work: Work,
  policy: DelegationPolicy,
  { endpoints, worker: wanted }: RouteFilter = {},
): WorkRoute {
  const rank = ({ endpoint }: Worker): number => policy.routing.endpoints.indexOf(endpoint);
  const judged = policy.workers
    .filter(({ name }) => name === (wanted ?? name))
    .sort((one, other) => rank(one) - rank(other))
    .map((worker) => {
      const unwanted =
        endpoints?.includes(worker.endpoint) === false ? "its endpoint was not asked for" : null;
      return { worker: worker.name, reason: objectionTo(worker, work, policy) ?? unwanted };
    });
  return {
    worker: judged.find(({ reason }) => reason === null)?.worker ?? null,
    kind: work.kind,
    risk: work.scope.length === 0 && work.kind !== "release" ? "unknown" : riskOf(work, policy),
    refused: judged.flatMap(({ worker, reason }) => (reason === null ? [] : { worker, reason })),
  };
}
