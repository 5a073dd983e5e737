/**
 * Makes a tool loop of Vercel's AI SDK durable.
 * @packageDocumentation
 */
export { durable, type LoopOptions } from "./durable.js";
