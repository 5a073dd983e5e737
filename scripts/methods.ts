import { FEATURES } from "../src/features.js";
import { commandsOf, loadAll } from "../src/operation/feature.js";
import type { Operation } from "../src/operation/operation.js";

const commands = commandsOf(FEATURES);
const operations = await loadAll(commands.values());

/** Every operation, by the path of its method, such as "phase.commit". */
export const METHODS: ReadonlyMap<string, Operation> = new Map(
  [...commands.keys()].map((path, index) => [path, operations[index] as Operation]),
);
