import { CheckRan } from "./events.js";
import { receipts } from "./state.js";

export const EVENTS = [CheckRan] as const;
export const PROJECTIONS = [receipts] as const;
