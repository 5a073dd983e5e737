import { PACK_EVENTS } from "../packs/events.js";
import { packs } from "../packs/state.js";
import { activityIndex, workIndex } from "../recall/indexes.js";
import { MEMORY_EVENTS } from "./events.js";
import { memory } from "./state.js";

export const EVENTS = [...MEMORY_EVENTS, ...PACK_EVENTS] as const;
export const PROJECTIONS = [memory, workIndex, activityIndex, packs] as const;
