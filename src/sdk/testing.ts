/**
 * Helpers for testing programs that use Cairn. They throw assertion errors, and so work under any test runner.
 * @packageDocumentation
 */
export { memoryStore } from "../engine/stores/memory.js";
export { arbitraryEvent, arbitraryHistory, type HistoryOptions } from "./testing/arbitraries.js";
export { type ContractCase, storeContract } from "./testing/contract.js";
export { checkLaws, type LawOptions } from "./testing/laws.js";
export { type Given, given, type When } from "./testing/specification.js";
