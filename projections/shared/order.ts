import * as Ord from "fp-ts/lib/Ord.js";

export const newestFirst: Ord.Ord<{ readonly id: string }> = Ord.fromCompare((one, other) =>
  one.id > other.id ? -1 : one.id < other.id ? 1 : 0,
);
