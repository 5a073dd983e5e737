import { HandoffRecorded, NoteAdded } from "./events.js";
import { trails } from "./state.js";

export const EVENTS = [NoteAdded, HandoffRecorded] as const;
export const PROJECTIONS = [trails] as const;
