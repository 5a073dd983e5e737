// Named sets of strings in order, each a B+ tree in an index's rows. A change or a look at the first few
// members touches three or four rows, however large the set is. Pages are dropped when empty, and never merged.
import { type Index, type IndexRows, rowKind } from "./rows.js";

interface Page {
  /** A leaf's members. Above the leaves, the least member that belongs to each page after the first. */
  readonly keys: readonly string[];
  readonly below: readonly number[] | null;
}

interface Tree {
  readonly root: Page;
  readonly size: number;
  readonly lastPage: number;
}

const MAX_KEYS = 64;
const EMPTY: Tree = { root: { keys: [], below: null }, size: 0, lastPage: 0 };

const TREES = rowKind<Tree>("set");
const PAGES = rowKind<Page, [set: string, page: number]>("page");

export function sizeOf(rows: Index, set: string): number {
  return treeOf(rows, set).size;
}

/** The members in order, from the first that sorts after `after`. */
export function membersOf(rows: Index, set: string, after = ""): Generator<string> {
  function* walk({ keys, below }: Page): Generator<string> {
    const first = countUpTo(keys, after);
    if (below === null) yield* keys.slice(first);
    else for (const number of below.slice(first)) yield* walk(pageOf(rows, set, number));
  }
  return walk(treeOf(rows, set).root);
}

export function membersBackwards(rows: Index, set: string): Generator<string> {
  function* walk({ keys, below }: Page): Generator<string> {
    if (below === null) yield* keys.toReversed();
    else for (const number of below.toReversed()) yield* walk(pageOf(rows, set, number));
  }
  return walk(treeOf(rows, set).root);
}

/** Stops pulling as soon as it has `limit` items that `keep` accepts. */
export function take<Item>(
  items: Iterable<Item>,
  limit: number,
  keep: (item: Item) => boolean = () => true,
): Item[] {
  const taken: Item[] = [];
  for (const item of items) if (keep(item) && taken.push(item) >= limit) break;
  return taken;
}

export function addMember(rows: IndexRows, set: string, member: string): void {
  const tree = treeOf(rows, set);
  let { root, size, lastPage } = tree;
  const store = (page: Page, number = ++lastPage): number => {
    PAGES.set(rows, [set, number], page);
    return number;
  };
  const grown = (page: Page): Page => {
    const { keys, below } = page;
    const index = countUpTo(keys, member);
    if (below === null) {
      if (keys[index - 1] === member) return page;
      size++;
      return { keys: keys.toSpliced(index, 0, member), below };
    }
    const number = below[index] as number;
    const before = pageOf(rows, set, number);
    const child = grown(before);
    if (child.keys.length <= MAX_KEYS) {
      if (child !== before) store(child, number);
      return page;
    }
    const [left, least, right] = halves(child);
    store(left, number);
    return { keys: keys.toSpliced(index, 0, least), below: below.toSpliced(index + 1, 0, store(right)) };
  };
  root = grown(root);
  if (root.keys.length > MAX_KEYS) {
    const [left, least, right] = halves(root);
    root = { keys: [least], below: [store(left), store(right)] };
  }
  if (size > tree.size) TREES.set(rows, set, { root, size, lastPage });
}

export function removeMember(rows: IndexRows, set: string, member: string): void {
  const tree = treeOf(rows, set);
  let { size } = tree;
  const shrunk = (page: Page): Page => {
    const { keys, below } = page;
    const index = countUpTo(keys, member);
    if (below === null) {
      if (keys[index - 1] !== member) return page;
      size--;
      return { keys: keys.toSpliced(index - 1, 1), below };
    }
    const number = below[index] as number;
    const before = pageOf(rows, set, number);
    const child = shrunk(before);
    const isEmpty = (child.below ?? child.keys).length === 0;
    if (child !== before) PAGES.set(rows, [set, number], isEmpty ? null : child);
    return isEmpty
      ? { keys: keys.toSpliced(Math.max(index - 1, 0), 1), below: below.toSpliced(index, 1) }
      : page;
  };
  const root = shrunk(tree.root);
  if (size < tree.size) TREES.set(rows, set, size === 0 ? null : { ...tree, root, size });
}

function treeOf(rows: Index, set: string): Tree {
  return TREES.get(rows, set) ?? EMPTY;
}

function pageOf(rows: Index, set: string, number: number): Page {
  return PAGES.get(rows, [set, number]) as Page;
}

function halves({ keys, below }: Page): [left: Page, least: string, right: Page] {
  const middle = keys.length >> 1;
  return [
    { keys: keys.slice(0, middle), below: below?.slice(0, middle + 1) ?? null },
    keys[middle] as string,
    { keys: keys.slice(below === null ? middle : middle + 1), below: below?.slice(middle + 1) ?? null },
  ];
}

/** How many of the sorted keys are at or before `key`. */
function countUpTo(keys: readonly string[], key: string): number {
  let low = 0;
  for (let high = keys.length; low < high; ) {
    const middle = (low + high) >> 1;
    if ((keys[middle] as string) <= key) low = middle + 1;
    else high = middle;
  }
  return low;
}
