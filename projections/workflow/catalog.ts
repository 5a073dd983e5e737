import { WORKFLOW_EVENTS } from "./events.js";
import { roster } from "./roster.js";
import { workflows } from "./state.js";

export const EVENTS = WORKFLOW_EVENTS;
export const PROJECTIONS = [workflows, roster] as const;
