import { DECISION_EVENTS } from "./events.js";
import { docket } from "./state.js";

export const EVENTS = DECISION_EVENTS;
export const PROJECTIONS = [docket] as const;
