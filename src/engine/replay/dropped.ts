// A schema may drop the fields that it does not name. No reader would see them, so they must not be stored.
import { isDeepStrictEqual } from "node:util";
import { isPlainObject, type JsonRecord } from "../../../projections/kernel/json.js";
import type { Validator } from "../../../projections/kernel/schema.js";

/** Each try validates the whole event again. */
const MAX_TRIED_FIELDS = 32;

/** The input without the fields that make no difference to the schema's output. The same object if there are none. */
export async function withoutDropped(
  input: JsonRecord,
  output: unknown,
  validate: Validator<unknown>,
): Promise<JsonRecord> {
  const absent = new Set<string>();
  const bare = pruned(input, output, (path) => Boolean(absent.add(path))) as JsonRecord;
  const givesSame = async (candidate: JsonRecord): Promise<boolean> => {
    try {
      const result = await validate(candidate);
      return result.issues === undefined && isDeepStrictEqual(result.value, output);
    } catch {
      return false;
    }
  };
  if (absent.size === 0) return input;
  if (await givesSame(bare)) return bare;

  // A transformation reads some of them, and gives them other names.
  let kept = input;
  for (const tried of [...absent].slice(0, MAX_TRIED_FIELDS)) {
    const candidate = pruned(kept, output, (path) => path === tried) as JsonRecord;
    if (await givesSame(candidate)) kept = candidate;
  }
  return kept;
}

/** `drops` is asked about each field that the output lacks. The items of a list share one path. */
function pruned(input: unknown, output: unknown, drops: (path: string) => boolean, path = ""): unknown {
  if (Array.isArray(input) && Array.isArray(output))
    return input.map((item, index) => pruned(item, output[index], drops, path));
  if (!isPlainObject(input) || !isPlainObject(output)) return input;
  return Object.fromEntries(
    Object.entries(input).flatMap(([name, value]) => {
      const place = `${path}/${name}`;
      if (Object.hasOwn(output, name)) return [[name, pruned(value, output[name], drops, place)]];
      return drops(place) ? [] : [[name, value]];
    }),
  );
}
