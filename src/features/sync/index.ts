import { move } from "./move.js";
import { sync } from "./sync.js";

export const operations = { sync, move };
