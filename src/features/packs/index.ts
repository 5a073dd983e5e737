import { add } from "./add.js";
import { clean } from "./clean.js";
import { get, list, stats } from "./get.js";

export const operations = { pack: { add, get, list, stats, clean } };
