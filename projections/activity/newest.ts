/** Keeps the latest few, newest first. It sorts by `at`, since an import can add old events at any time. */
export function withNewest<Item extends { readonly at: string }>(
  items: readonly Item[],
  item: Item,
  nameOf: (item: Item) => string,
  most: number,
): readonly Item[] {
  const index = items.findIndex((other) => nameOf(other) === nameOf(item));
  if ((items[index]?.at ?? "") > item.at) return items;
  const others = index === -1 ? items : items.toSpliced(index, 1);
  const place = others.findIndex(({ at }) => at <= item.at);
  return others.toSpliced(place === -1 ? others.length : place, 0, item).slice(0, most);
}
