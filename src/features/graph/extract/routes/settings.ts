// Completes the paths that name a setting, once the whole project's defaults and samples are known.
import { foldersAbove } from "../../../../../projections/shared/paths.js";
import { isSecretVariable } from "../effects/variables.js";
import type { RouteSetting } from "../facts.js";
import { HOLE, templatesOf } from "../symbols/texts.js";
import { SETTING, type Values, withItems } from "../symbols/values.js";

const PART_OF_PATH = /^[\w/.-]*$/;
/** A key of the configuration may be set from a variable. */
const MAX_INDIRECT = 2;

/** Drops an unknown part at the start, which is a prefix. Any other becomes a parameter. */
export function withoutHoles(pattern: string): string {
  return pattern.replace(/^(?:\/\/+)?\0+\/?|^\/+\0+\//, "/").replace(/\0+/g, ":param");
}

/** The texts that a path may be, with the settings that they name. */
export function urlPaths(values: Values): string[] {
  const patterns = templatesOf(withItems(values));
  const whole = patterns.filter((pattern) => !pattern.includes(HOLE));
  return whole.length > 0 ? whole : patterns.map(withoutHoles);
}

export class Settings {
  readonly #values = new Map<string, string>();

  /** A default in the code wins over a sample. A secret has no value here, so it cannot reach an id. */
  constructor(settings: readonly RouteSetting[]) {
    const usable = settings.filter(
      ({ key, value }) =>
        !isSecretVariable(key.replaceAll(".", "_")) && PART_OF_PATH.test(value.replace(SETTING, "")),
    );
    for (const { folder, key, value } of usable.sort((one, other) => +other.isSample - +one.isSample))
      this.#values.set(`${folder}\0${key}`, value);
  }

  /** The text with the values that are given nearest to its file, and a hole for each that is not given. */
  filled(template: string, file: string, depth = 0): string {
    return template.replace(SETTING, (_, key: string) => {
      const value = foldersAbove(file)
        .map((folder) => this.#values.get(`${folder}\0${key}`))
        .find((given) => given !== undefined);
      return value === undefined || depth > MAX_INDIRECT ? HOLE : this.filled(value, file, depth + 1);
    });
  }

  /** As `filled`, with each whole segment that is not known left off. */
  prefix(template: string, file: string): string {
    return withoutHoles(this.filled(template, file).replace(/(?<=^|\/)\0+(?=\/|$)/g, ""));
  }
}
