import {
  AgentAnswered,
  AgentCompacted,
  AgentPrompted,
  AgentReminded,
  AgentStarted,
  GitCommitted,
  TokensUsed,
  ToolCalled,
  ToolSettled,
} from "./events.js";
import { sightings } from "./sightings.js";
import { activities } from "./state.js";

export const EVENTS = [
  AgentStarted,
  AgentPrompted,
  AgentAnswered,
  ToolCalled,
  ToolSettled,
  TokensUsed,
  AgentCompacted,
  AgentReminded,
  GitCommitted,
] as const;
export const PROJECTIONS = [sightings, activities] as const;
