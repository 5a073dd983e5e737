// Weakenings of a check's own definition, and whether a weakening has a reason on record.

import { code, shellWords } from "../kernel/text.js";
import { within } from "../shared/paths.js";
import type { NamedCheck } from "./checks.js";
import { isSameCommand } from "./checks.js";
import type { Weakening } from "./events.js";
import type { Receipt } from "./state.js";

export type CheckTerms = Pick<NamedCheck, "name" | "command" | "isRequired" | "paths">;

const CONFIG_FILES = ["cairn.json"];

function commandChange(
  check: string,
  from: readonly string[],
  to: readonly string[],
  files: readonly string[],
): Weakening {
  const [was, is] = [from, to].map((command) => code(shellWords(command)));
  return {
    kind: "command",
    check,
    tests: [],
    files,
    detail: `The check "${check}" ran ${was}, and now runs ${is}.`,
  };
}

/** How `cairn.json` asks less of the checks in `before`. */
export function weakenedTerms(before: readonly CheckTerms[], after: readonly CheckTerms[]): Weakening[] {
  return before.flatMap((terms) => {
    const { name: check, command, isRequired, paths = ["."] } = terms;
    const now = after.find(({ name }) => name === check);
    const change = (what: string): Weakening => ({
      kind: "command",
      check,
      tests: [],
      files: CONFIG_FILES,
      detail: `The check "${check}" ${what}.`,
    });
    if (now === undefined) {
      const isRenamed = after.some(
        (other) => weakenedTerms([{ ...terms, name: other.name }], [other]).length === 0,
      );
      return isRenamed ? [] : [change("is gone from cairn.json")];
    }
    const kept = now.paths ?? ["."];
    const covers = within(kept);
    const isNarrower = !kept.includes(".") && !paths.every((path) => kept.includes(path) || covers(path));
    return [
      ...(isSameCommand(command, now.command)
        ? []
        : [commandChange(check, command, now.command, CONFIG_FILES)]),
      ...(isRequired && !now.isRequired ? [change("is no longer required")] : []),
      ...(isNarrower ? [change(`now depends only on ${kept.join(", ")}`)] : []),
    ];
  });
}

/** For a check that `cairn.json` does not name: another command has taken its name. */
export function replacedCommand({ name, command, details }: Receipt): Weakening[] {
  return details?.replaced.length ? [commandChange(name, details.replaced, command, [])] : [];
}

/** The last of `reasons` that was given for this weakening. */
export function reasonFor<Reason extends { readonly weakenings?: readonly Weakening[] }>(
  { kind, detail, ids, tests, files }: Weakening,
  reasons: readonly Reason[],
): Reason | undefined {
  const isAlike = (other: Weakening): boolean =>
    (kind === "edited" || other.kind !== "edited") &&
    // One gate may know a test from a run, with no file, and another from its source.
    (other.files.length === 0 || files.every((file) => other.files.includes(file)));
  return reasons.findLast(({ weakenings = [] }) => {
    if (tests.length === 0) return weakenings.some((other) => other.detail === detail && other.ids === ids);
    const explained = new Set(weakenings.filter(isAlike).flatMap((other) => other.tests));
    return tests.every((test) => explained.has(test));
  });
}
