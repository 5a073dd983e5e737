import { CONTEXT_EVENTS } from "./events.js";
import { contextIndex } from "./state.js";

export const EVENTS = CONTEXT_EVENTS;
export const PROJECTIONS = [contextIndex] as const;
