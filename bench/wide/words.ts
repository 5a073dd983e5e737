// Seeded text whose words are as unevenly common as a language's, so that indexes grow as they do in use.
const COMMON = (
  "the a of to and in is for on with after when fails because must cache request handler session parser retry " +
  "timeout index migration schema test build deploy token user queue worker branch returns never —"
).split(" ");
const SYLLABLES = "ba ce di fo gu ha je ki lo mu na pe ri so tu va".split(" ");
const VOCABULARY = 30_000;

export const SOURCE_FILES = 500;

export class Words {
  #state: number;

  constructor(seed: number) {
    this.#state = seed;
  }

  below(limit: number): number {
    this.#state = (Math.imul(this.#state, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.#state / 2 ** 32) * limit);
  }

  text(words = 24): string {
    return Array.from({ length: words }, () => this.#word()).join(" ");
  }

  hex(digits = 10): string {
    return Array.from({ length: digits }, () => this.below(16).toString(16)).join("");
  }

  file(): string {
    return sourceFile(this.below(SOURCE_FILES));
  }

  #word(): string {
    const rank = Math.floor(VOCABULARY ** (this.below(1e6) / 1e6)) - 1;
    return (
      COMMON[rank] ?? rank.toString(16).replace(/./g, (digit) => SYLLABLES[Number(`0x${digit}`)] as string)
    );
  }
}

export function sourceFile(index: number): string {
  return `lib/${index % 20}/${index}.rs`;
}
