// The warnings that guard memories give about an action. They match by words, so they never block.

import { guardMemories } from "../memory/state.js";
import { doubted, isFor, isWithheld, type Knowledge, type Reader } from "../memory/trust.js";
import { patternFor } from "../shared/paths.js";
import { isAlike } from "../shared/terms.js";
import { covered } from "./patterns.js";
import type { Action, ActionTarget } from "./targets.js";
import { type PolicyMatch, targetName } from "./verdict.js";

export function warningsAbout(
  knowledge: Knowledge,
  action: Action,
  targets: readonly ActionTarget[],
  reader: Reader,
): PolicyMatch[] {
  return guardMemories(knowledge.memory).flatMap((found): PolicyMatch[] => {
    if (!isFor(found, reader) || isWithheld(doubted(knowledge, found))) return [];
    const { id: eventId, text, files } = found;
    const commands = [...text.matchAll(/`([^`]+)`/g)].map(([, command]) => command as string);
    const named = covered({ effect: "warn", paths: files.map(patternFor), commands }, targets);
    // A memory that quotes a command means that command only, not others with similar wording.
    const isWorded = (target: ActionTarget): boolean =>
      commands.length === 0 && target.kind === "command" && isAlike(target.words.slice(0, 4).join(" "), text);
    const matched = new Set([...named, ...targets.filter(isWorded)].map(targetName));
    if (matched.size === 0 && isAlike(action.intent, text)) matched.add("the intent, by its wording");
    return matched.size === 0
      ? []
      : [{ effect: "warn", source: "memory", eventId, text, matched: [...matched] }];
  });
}
