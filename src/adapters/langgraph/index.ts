/**
 * A checkpoint saver for LangGraph.
 * @packageDocumentation
 */
export { CairnSaver } from "./saver.js";
