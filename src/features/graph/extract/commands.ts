// The commands of a program built on Commander, yargs, cac, sade or citty.

import { behaviourOfHandlers } from "./effects/behaviour.js";
import type { Detector } from "./facts.js";
import { textsOf } from "./symbols/texts.js";
import { callsOf, fromPackage, type Values, valuesAt } from "./symbols/values.js";
import { calleeName, isInvocation, laterCalls, placeOf } from "./syntax.js";
import { enclosingId } from "./units.js";

const PARSERS = /^(?:commander|@commander-js\/extra-typings|yargs|cac|sade|citty)(?:\/|$)/;

/** The words before the first argument, as in `remote add <name>`. */
function namesIn(values: Values): string[] {
  const usages = textsOf([
    ...values,
    ...valuesAt(values, "command"),
    ...valuesAt(valuesAt(values, "meta"), "name"),
  ]);
  return usages.flatMap((usage) => /^[\w:.-]+(?: [\w:.-]+)*/.exec(usage) ?? []);
}

export const detectCommands: Detector = ({ evaluator, facts }, node) => {
  if (!isInvocation(node) || !/^(?:command|Command|defineCommand)$/.test(calleeName(node))) return;
  const later = laterCalls(node);
  const end = later.findIndex((call) => calleeName(call) === "command");
  const own = end === -1 ? later : later.slice(0, end);
  const actions = own.filter((call) => calleeName(call) === "action").flatMap((call) => [...call.arguments]);
  const given = own.find((call) => calleeName(call) === "name") ?? node;
  if (calleeName(node) === "Command" && actions.length === 0) return;
  const handlers = [...(node.arguments ?? []), ...actions];
  evaluator.explore(
    () =>
      fromPackage(evaluator.of(node.expression), PARSERS)
        .slice(0, 1)
        .flatMap((parser) => {
          // Only Commander returns the new command, and only if it is not given a description.
          const outer = callsOf(parser).filter(
            ({ name, call, module }) =>
              module.includes("commander") && name === "command" && call.arguments?.length === 1,
          );
          const parents = outer.flatMap((step) => namesIn(evaluator.firstArgument(step)).slice(0, 1));
          return namesIn(evaluator.of(given.arguments?.[0])).map((name) => [...parents, name].join(" "));
        }),
    (names, caller) => {
      const behaviour = behaviourOfHandlers(evaluator, placeOf(caller ?? node), handlers);
      for (const name of names)
        facts.found.push({ id: `command:${name}`, ...behaviour, registrar: enclosingId(node) });
    },
  );
};
