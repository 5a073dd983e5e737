import { PeerReported } from "./events.js";

export const EVENTS = [PeerReported] as const;
export const PROJECTIONS = [] as const;
