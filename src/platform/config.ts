import { existsSync } from "node:fs";
import { join } from "node:path";
import * as Schema from "effect/Schema";
import { ChecksSetting, type NamedCheck, namedChecks } from "../../projections/evidence/checks.js";
import { decodeOrRefuse } from "../../projections/kernel/schema.js";
import { parseJsonText } from "../../projections/shared/json-text.js";
import { CONFIG_FILE } from "../engine/locate.js";
import { readTextFile } from "./text-file.js";

export interface Config {
  readonly checks: readonly NamedCheck[];
  /** An area's section, checked against its schema. `example` is JSON for the section, shown if it does not fit. */
  section<Setting>(
    name: Section,
    schema: Schema.ConstraintDecoder<Setting>,
    example: string,
  ): Setting | undefined;
}

export const SECTIONS = [
  "trustedKeys",
  "gate",
  "sync",
  "hooks",
  "decisions",
  "memory",
  "packs",
  "tasks",
  "graph",
  "context",
  "delegation",
] as const;
type Section = (typeof SECTIONS)[number];

// Unknown keys are refused: a misspelt "checks" would otherwise turn the gates off.
const ConfigFile = Schema.Struct({
  $schema: Schema.optionalKey(Schema.String),
  checks: Schema.optionalKey(ChecksSetting),
  ...Object.fromEntries(SECTIONS.map((name) => [name, Schema.optionalKey(Schema.Unknown)])),
});

export async function readConfig(root: string): Promise<Config> {
  const path = join(root, CONFIG_FILE);
  return parseConfig(existsSync(path) ? await readTextFile(path, "INVALID_CONFIG") : "{}");
}

export function parseConfig(text: string): Config {
  const value = parseJsonText(text, "INVALID_CONFIG", CONFIG_FILE);
  const { checks = {} } = decodeOrRefuse(ConfigFile, value, {
    code: "INVALID_CONFIG",
    subject: CONFIG_FILE,
    hint: 'Write it as {"checks": {"test": "npm test", "lint": {"command": "npm run lint", "required": false}}}.',
  });
  return {
    checks: namedChecks(checks),
    section: (name, schema, example) => {
      const setting = (value as Partial<Record<Section, unknown>>)[name];
      const hint = `Write it as {"${name}": ${example}}.`;
      const refusal = { code: "INVALID_CONFIG", subject: `${CONFIG_FILE}, in "${name}"`, hint } as const;
      return setting === undefined ? undefined : decodeOrRefuse(schema, setting, refusal);
    },
  };
}
