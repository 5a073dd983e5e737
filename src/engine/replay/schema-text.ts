// Standard Schema has no way to compare two schemas, so this spells one out, with the source of its functions.

/** Where Zod 4, Zod 3 and Effect keep a schema's definition. The rest of such an object is methods and caches. */
interface Defined {
  readonly _zod?: { readonly def?: object };
  readonly _def?: object;
  readonly ast?: object;
}

const MAX_PARTS = 100_000;
const MAX_DEPTH = 200;

export function schemaText(schema: unknown): string {
  const parts: string[] = [];
  const seen = new Map<object, number>();
  const visit = (given: unknown, depth: number): void => {
    const { _zod, _def, ast } = Object(given) as Defined;
    const value = _zod?.def ?? _def ?? ast ?? given;
    if (typeof value !== "object" || value === null || value instanceof RegExp) parts.push(String(value));
    else if (value instanceof Date) parts.push(String(value.getTime()));
    else if (seen.has(value)) parts.push(`#${seen.get(value)}`);
    else if (parts.length < MAX_PARTS && depth < MAX_DEPTH) {
      seen.set(value, seen.size);
      const fields = Object.entries(value instanceof Map || value instanceof Set ? [...value] : value);
      for (const [name, field] of fields.filter(([key]) => key !== "~standard")) {
        parts.push(name);
        visit(field, depth + 1);
      }
      parts.push(";");
    }
  };
  visit(schema, 0);
  return parts.join(" ");
}
