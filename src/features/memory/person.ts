import type { Reviewer } from "../../../projections/decisions/review.js";
import { printable } from "../../../projections/kernel/text.js";
import { attempt, CurrentCall, type OpGen, op } from "../../operation/context.js";
import { elicited } from "../decisions/steps.js";

/** Someone who can be asked to choose. `choose` gives null if they pick nothing. */
export interface Person {
  readonly reviewer: Reviewer;
  choose(question: string, options: readonly string[]): Promise<string | null>;
}

/** Null if nobody is at a terminal or behind an MCP client. */
export const personPresent = op(function* (reviewer: Reviewer): OpGen<Person | null> {
  const { elicit } = yield* CurrentCall;
  if (elicit !== undefined) return { reviewer: elicited(reviewer), choose: elicit };
  if (reviewer.via !== "terminal") return null;
  const { createInterface } = yield* attempt(() => import("node:readline"));
  const choose: Person["choose"] = async (question, options) => {
    const terminal = createInterface({ input: process.stdin, output: process.stderr });
    const typed = await new Promise<string>((resolve) => {
      terminal.on("close", () => resolve(""));
      terminal.question(printable(`${question}\n${options.join(", ")}? `), resolve);
    });
    terminal.close();
    const start = typed.trim().toLowerCase();
    return (start !== "" && options.find((option) => option.startsWith(start))) || null;
  };
  return { reviewer, choose };
});
