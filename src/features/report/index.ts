import { report } from "./report.js";

export const operations = { report };
