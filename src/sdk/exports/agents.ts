export {
  AgentAnswered,
  AgentCompacted,
  AgentPrompted,
  AgentStarted,
  GitCommitted,
  TokensUsed,
  ToolCalled,
  ToolSettled,
} from "../../../projections/activity/events.js";
export type { AgentSession } from "../../../projections/activity/sessions.js";
