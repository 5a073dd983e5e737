import { check } from "./check.js";
import { output } from "./output.js";

export const operations = { check, output };
