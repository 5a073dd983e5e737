import { log } from "./log.js";

export const operations = { log };
