import {
  FindingClosed,
  FindingDismissed,
  FindingOpened,
  FindingRestored,
  GraphChanged,
  GraphChosen,
  GraphScanned,
} from "./events.js";
import { FINDING_VIEWS } from "./findings.js";
import { choices, fileGraphs, importers, scans } from "./state.js";

export const EVENTS = [
  GraphChanged,
  GraphScanned,
  GraphChosen,
  FindingOpened,
  FindingClosed,
  FindingDismissed,
  FindingRestored,
] as const;
export const PROJECTIONS = [fileGraphs, importers, scans, choices, ...Object.values(FINDING_VIEWS)] as const;
