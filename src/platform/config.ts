// `cairn.json`. Each section is checked when its feature reads it.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { CairnError } from "../../projections/kernel/errors.js";
import { isObject } from "../../projections/kernel/json.js";
import { suggest } from "../../projections/kernel/nearest.js";
import { clip } from "../../projections/kernel/text.js";
import { parseJsonText } from "../../projections/shared/json-text.js";
import { CONFIG_FILE } from "../engine/locate.js";
import type { Setting } from "./setting.js";
import { readTextFile } from "./text-file.js";

export interface Config {
  has(key: string): boolean;
  get<Value>(setting: Setting<Value>): Value;
}

export async function readConfig(root: string, keys: readonly string[]): Promise<Config> {
  const path = join(root, CONFIG_FILE);
  return parseConfig(existsSync(path) ? await readTextFile(path, "INVALID_CONFIG") : "{}", keys);
}

export function parseConfig(text: string, keys: readonly string[]): Config {
  const file = parseJsonText(text, "INVALID_CONFIG", CONFIG_FILE);
  if (!isObject(file))
    throw new CairnError(
      "INVALID_CONFIG",
      `${CONFIG_FILE} is not a JSON object.`,
      'Write it as {"checks": {"test": "npm test"}}.',
    );
  // A misspelt "checks" would otherwise turn the gates off.
  const unknown = Object.keys(file).find((key) => key !== "$schema" && !keys.includes(key));
  if (unknown !== undefined)
    throw new CairnError(
      "INVALID_CONFIG",
      `${CONFIG_FILE}: ${clip(unknown, 80)}: Unknown field`,
      suggest(unknown, keys),
    );
  return { has: (key) => Object.hasOwn(file, key), get: ({ key, read }) => read(file[key]) };
}
