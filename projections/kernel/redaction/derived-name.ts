// A name that Cairn makes up is a fact, and facts cannot be erased. So it holds only words from a fixed list.

const WORDS: ReadonlySet<string> = new Set(
  `npm npx pnpm yarn bun deno node tsc vitest jest mocha playwright cypress eslint biome prettier python python3 uv
  poetry pytest unittest tox ruff mypy cargo clippy go vet make just cmake ctest mvn mvnw gradle gradlew dotnet swift
  bundle rake rspec composer phpunit mix git docker sh bash true false exit run exec test tests check checks lint build
  fmt format typecheck types noemit verify unit integration e2e coverage ci all phase step plan survey research design
  setup add write create update remove fix implement refactor migrate review document docs cleanup polish release ship
  deploy api ui cli schema database backend frontend routes the and one two three first second third last`.split(
    /\s+/,
  ),
);
const MAX_LEADING_WORDS = 3;
const DIGEST_LENGTH = 5;

/**
 * A slug as it may be stored. `npm-test` stays. Any other keeps its first listed words, or else takes `kind`, and
 * ends in a short digest, so the same text always gives the same name.
 */
export function derivedName(slug: string, kind: string): string {
  const words = slug.split(/[-_.:]+/);
  const firstOther = words.findIndex((word) => !WORDS.has(word) && !/^(?:[a-z]?\d{0,3})$/.test(word));
  if (firstOther === -1) return slug;
  const leading = words
    .slice(0, firstOther)
    .filter((word) => WORDS.has(word) && word !== "the" && word !== "and");
  return `${leading.slice(0, MAX_LEADING_WORDS).join("-") || kind}-${digestOf(slug)}`;
}

/** Too short to hold the text, though a guess can be tested against it. */
function digestOf(text: string): string {
  let state = 0x811c9dc5;
  for (let index = 0; index < text.length; index++)
    state = Math.imul(state ^ text.charCodeAt(index), 0x01000193);
  return (state >>> 0).toString(36).padStart(DIGEST_LENGTH, "0").slice(-DIGEST_LENGTH);
}
