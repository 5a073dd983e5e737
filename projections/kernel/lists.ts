export function append<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  const list = lists.get(key);
  if (list === undefined) lists.set(key, [item]);
  else list.push(item);
}

export function distinct<Item>(items: Iterable<Item>): Item[] {
  return [...new Set(items)];
}

/** By code unit, so that the order is the same everywhere. */
export function compareText(one: string, other: string): number {
  return one < other ? -1 : Number(one > other);
}
