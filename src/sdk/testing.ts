/**
 * Helpers for testing programs that use Cairn.
 * @packageDocumentation
 */
export { memoryStore } from "../stores/memory.js";
