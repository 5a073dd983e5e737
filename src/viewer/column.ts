/** One text for each event. Few of them differ, so each is kept once and an event costs a number. */
export class Column {
  /** In the order of their first use. */
  readonly texts: string[] = [];
  /** For each event, an index into `texts`. */
  readonly cells: number[] = [];
  readonly #indexes = new Map<string, number>();

  push(text: string): void {
    if (!this.#indexes.has(text)) this.#indexes.set(text, this.texts.push(text) - 1);
    this.cells.push(this.#indexes.get(text) as number);
  }

  /** Asks `accepts` once for each text, and not once for each event. */
  test(accepts: (text: string) => boolean): (position: number) => boolean {
    const verdicts = this.texts.map(accepts);
    return (position) => verdicts[this.cells[position] as number] as boolean;
  }

  /** How often each text comes among the first `count` events. */
  tally(count: number): [text: string, events: number][] {
    const counts = new Uint32Array(this.texts.length);
    for (let position = 0; position < count; position++) (counts[this.cells[position] as number] as number)++;
    return this.texts.flatMap((text, index) => (counts[index] ? [[text, counts[index]]] : []));
  }
}
