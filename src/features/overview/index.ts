import { resume } from "./resume.js";
import { status } from "./status.js";

export const operations = { status, resume };
