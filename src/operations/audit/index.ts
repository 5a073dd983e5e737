import { verify } from "./verify.js";

export const operations = { verify };
