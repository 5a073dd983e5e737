import { SESSION_EVENTS } from "./events.js";
import { HistoryChanged, histories } from "./histories.js";
import { sessions } from "./sessions.js";
import { THREAD_EVENTS, threads } from "./threads.js";

export const EVENTS = [...SESSION_EVENTS, ...THREAD_EVENTS, HistoryChanged] as const;
export const PROJECTIONS = [sessions, threads, histories] as const;
