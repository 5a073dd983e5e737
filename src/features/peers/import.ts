import { counted } from "../../../projections/kernel/text.js";
import type { Peer } from "../../../projections/peers/events.js";
import { sheet } from "../../../projections/shared/rendering.js";
import { attempt, type OpGen } from "../../operation/context.js";
import { optionalText } from "../../operation/fields.js";
import { defineOperation, type Operation } from "../../operation/operation.js";
import { withRedactions } from "../../operation/recorded.js";

export interface MovedIn {
  readonly appended: number;
  /** How many of them are of each type. */
  readonly types: Readonly<Record<string, number>>;
  readonly redactions: number;
  /** All that the source holds and Cairn did not take, each with its reason. */
  readonly leftOut: readonly { readonly what: string; readonly count: number }[];
  /** The id of the plan that would put the peer's manifest into cairn.json. */
  readonly plan: string | null;
}

function importText(moved: MovedIn): string {
  const { appended, types, leftOut, plan } = moved;
  const heading = appended === 0 ? "Nothing was new." : `Recorded ${counted(appended, "event")}.`;
  return sheet(heading, {
    New: Object.entries(types).map(([type, count]) => `${count} × ${type}`),
    "Left out": leftOut.map(({ what, count }) => (count === 1 ? what : `${what} (${count} times)`)),
    Review: [
      ...(types["decision.recorded"] || types["decision.asked"] ? ["cairn decision list"] : []),
      ...(types["memory.proposed"] ? ["cairn memory review"] : []),
      ...(plan === null ? [] : [`cairn context apply ${plan} --dry-run`]),
    ],
  });
}

function importFrom(peer: Peer, product: string): Operation<{ readonly path?: string | undefined }, MovedIn> {
  return defineOperation({
    name: `import ${peer}`,
    description: `Bring over what ${product} has kept`,
    example: `cairn import ${peer}`,
    input: { path: optionalText(`its .${peer} folder, or the project that holds it (default: this one)`) },
    cli: { positional: ["path"] },
    *run({ path }): OpGen<MovedIn> {
      return yield* (yield* attempt(() => import("./moving.js"))).importPeer(peer, path);
    },
    text: (moved) => withRedactions({ ...moved, id: null }, importText(moved)),
  });
}

export const snipara = importFrom("snipara", "Snipara Companion");
export const agentMemory = importFrom("agent-memory", "agent-memory");
export const snitch = importFrom("snitch", "Snitch");
