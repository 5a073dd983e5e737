import { ChainRepaired, EventErased } from "./events.js";

export const EVENTS = [EventErased, ChainRepaired] as const;
export const PROJECTIONS = [] as const;
