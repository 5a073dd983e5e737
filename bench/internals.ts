// What the package does not export, for building histories and listing operations. Nothing that is timed uses it.
import { register } from "tsx/esm/api";

const source = register({ namespace: "source" });
const load = (path: string): Promise<never> => source.import(`../${path}.ts`, import.meta.url);

export const { BUILT_IN_EVENTS, builtInNamed } = await load("projections/catalog");
export const { BUILT_IN_PROJECTIONS } = await load("generated/projections");
export const { DAY_MS } = await load("projections/kernel/time");
export const { Catalog } = await load("src/engine/replay/catalog");
export const { FEATURES } = await load("src/features");
export const { openContext } = await load("src/operation/context");
export const { commandsOf } = await load("src/operation/feature");
export const { Tree } = await load("src/platform/tree");
