import { existsSync } from "node:fs";
import { join } from "node:path";
import * as Schema from "effect/Schema";
import { ChecksSetting, type NamedCheck, namedChecks } from "../../projections/evidence/checks.js";
import { parseJsonText } from "../../projections/kernel/json-text.js";
import { decodeOrRefuse } from "../../projections/kernel/schema.js";
import { CONFIG_FILE } from "./locate.js";
import { readTextFile } from "./text-file.js";

export interface Config {
  readonly checks: readonly NamedCheck[];
}

// Unknown keys are refused: a misspelt "checks" would otherwise turn the gates off.
const ConfigFile = Schema.Struct({
  $schema: Schema.optionalKey(Schema.String),
  checks: Schema.optionalKey(ChecksSetting),
});

export async function readConfig(root: string): Promise<Config> {
  const path = join(root, CONFIG_FILE);
  if (!existsSync(path)) return { checks: [] };
  const value = parseJsonText(await readTextFile(path, "INVALID_CONFIG"), "INVALID_CONFIG", CONFIG_FILE);
  const { checks = {} } = decodeOrRefuse(ConfigFile, value, {
    code: "INVALID_CONFIG",
    subject: CONFIG_FILE,
    hint: 'Write it as {"checks": {"test": "npm test", "lint": {"command": "npm run lint", "required": false}}}.',
  });
  return { checks: namedChecks(checks) };
}
