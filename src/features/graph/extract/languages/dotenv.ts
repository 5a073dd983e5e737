import { posix } from "node:path";
import { parseEnv } from "node:util";
import { Facts } from "../facts.js";

/** The values that a sample of a `.env` file suggests. They serve only to complete routes. */
export function readSample(file: string, text: string): Facts {
  const facts = new Facts();
  for (const [key, value = ""] of Object.entries(parseEnv(text)))
    facts.settings.push({ folder: posix.dirname(file), key, value, isSample: true });
  return facts;
}
