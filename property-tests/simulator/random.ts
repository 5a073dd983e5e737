/** A small seeded generator (splitmix32), so that a seed gives the same schedule everywhere. */
export class Random {
  constructor(private state: number) {}

  next() {
    this.state = (this.state + 0x9e3779b9) | 0;
    let mixed = Math.imul(this.state ^ (this.state >>> 16), 0x21f0aaad);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((mixed ^ (mixed >>> 15)) >>> 0) / 2 ** 32;
  }

  below = (limit: number) => Math.floor(this.next() * limit);
  chance = (probability: number) => probability > 0 && this.next() < probability;
  pick = <Item>(items: readonly Item[]) => items[this.below(items.length)];
}
