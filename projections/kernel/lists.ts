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

/** The value under a key, which is computed and kept on first use. */
export function cached<Key, Value>(cache: Map<Key, Value>, key: Key, compute: (key: Key) => Value): Value {
  const known = cache.get(key);
  if (known !== undefined || cache.has(key)) return known as Value;
  const value = compute(key);
  cache.set(key, value);
  return value;
}
