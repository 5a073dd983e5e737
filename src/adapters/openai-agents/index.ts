/**
 * A session for the OpenAI Agents SDK.
 * @packageDocumentation
 */
export { CairnSession, type CairnSessionOptions } from "./session.js";
