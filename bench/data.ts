export interface Note {
  readonly type: "note.added";
  readonly data: { readonly text: string };
}

const WORDS = (
  "the a of to and in is it that for on with as this after before when fails passes cache request handler " +
  "session parser retry timeout index migration schema test build deploy key token user queue worker branch " +
  "src/server/routes.ts packages/core/index.ts v2.14.0 9f2c1ab 503 250ms — because should never returns null"
).split(" ");

/** About 200 bytes of an agent's prose, with the paths, hashes and words like "token" that redaction must look at. */
export function notes(count: number, seed: number): Note[] {
  let state = seed;
  const nextWord = (): string => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return WORDS[Math.floor((state / 2 ** 32) * WORDS.length)] as string;
  };
  return Array.from({ length: count }, () => {
    const words: string[] = [];
    for (let length = 0; length < 185; length += (words.at(-1) as string).length + 1) words.push(nextWord());
    return { type: "note.added", data: { text: words.join(" ") } };
  });
}

export function batchesOf<Item>(items: readonly Item[], size: number): Item[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, index) =>
    items.slice(index * size, (index + 1) * size),
  );
}
