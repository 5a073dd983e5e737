import { DELEGATION_EVENTS } from "./events.js";
import { delegation } from "./state.js";

export const EVENTS = DELEGATION_EVENTS;
export const PROJECTIONS = [delegation] as const;
