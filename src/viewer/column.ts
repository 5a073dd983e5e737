/** One text for each event. Few of them differ, so each is kept once and an event costs four bytes. */
export class Column {
  /** In the order of their first use. */
  readonly #texts: string[] = [];
  /** How many events it holds. Lowering it drops the newest. */
  length = 0;
  /** For each event, an index into `#texts`. */
  #cells = new Uint32Array(1024);
  readonly #indexes = new Map<string, number>();

  push(text: string): void {
    if (!this.#indexes.has(text)) this.#indexes.set(text, this.#texts.push(text) - 1);
    if (this.length === this.#cells.length) {
      const full = this.#cells;
      this.#cells = new Uint32Array(2 * full.length);
      this.#cells.set(full);
    }
    this.#cells[this.length++] = this.#indexes.get(text) as number;
  }

  /** Asks `accepts` once for each text, and not once for each event. */
  test(accepts: (text: string) => boolean): (position: number) => boolean {
    const verdicts = this.#texts.map(accepts);
    return (position) => verdicts[this.#cells[position] as number] as boolean;
  }

  /** How often each text comes among the first `count` events, or those of them that `accepts`. */
  tally(count: number, accepts?: (position: number) => boolean): [text: string, events: number][] {
    const counts = new Uint32Array(this.#texts.length);
    for (let position = 0; position < count; position++)
      if (accepts?.(position) ?? true) (counts[this.#cells[position] as number] as number)++;
    return this.#texts.flatMap((text, index) => (counts[index] ? [[text, counts[index]]] : []));
  }
}
