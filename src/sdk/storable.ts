// Refuses at compile time a step's result that would be refused after the step has run.

type Kept = string | number | boolean | bigint | null | undefined | Date | Uint8Array;

/** The value's type, with `never` in place of each function. An optional field may be absent, so it is not judged. */
type Stored<Value> = unknown extends Value
  ? Value
  : Value extends Kept
    ? Value
    : Value extends symbol | ((...args: never) => unknown) | (abstract new (...args: never) => unknown)
      ? never
      : Value extends readonly (infer Item)[]
        ? readonly Stored<Item>[]
        : Value extends ReadonlyMap<infer Key, infer Item>
          ? ReadonlyMap<Stored<Key>, Stored<Item>>
          : Value extends ReadonlySet<infer Item>
            ? ReadonlySet<Stored<Item>>
            : { [Name in keyof Value]: IsJudged<Value, Name> extends true ? Stored<Value[Name]> : unknown };

type IsJudged<Value, Name extends keyof Value> = Name extends symbol
  ? false
  : string extends Name
    ? true
    : Value extends Record<Name, unknown>
      ? true
      : false;

interface Unstorable {
  readonly "a step's result must be plain data, with no functions or instances of classes": never;
}

/** `unknown` if the result can be stored, or may be. The lookup is what lets a generic result pass. */
export type IfStorable<Result> = ([Result] extends [Stored<Result>]
  ? { readonly verdict: unknown }
  : { readonly verdict: Unstorable })["verdict"];
