import { handoff } from "./handoff.js";
import { note } from "./note.js";

export const operations = { note, handoff };
