import { AREAS } from "../src/features.js";
import { isOperation, type Operation, type OperationTree } from "../src/operation/operation.js";

function methodsIn(tree: OperationTree, prefix: string): [string, Operation][] {
  return Object.entries(tree).flatMap(([name, node]) =>
    isOperation(node) ? [[prefix + name, node]] : methodsIn(node, `${prefix}${name}.`),
  );
}

const areas = await Promise.all(AREAS.map(({ load }) => load()));

/** Every operation, by the path of its method, such as "phase.commit". */
export const METHODS: ReadonlyMap<string, Operation> = new Map(areas.flatMap((area) => methodsIn(area, "")));
