/** Cuts `items` into batches of at most `size` items, closing one early when its weights reach `maxWeight`. */
export function* batches<T>(
  items: Iterable<T>,
  size: number,
  weightOf: (item: T) => number = () => 0,
  maxWeight = Infinity,
): Generator<T[]> {
  let batch: T[] = [];
  let weight = 0;
  for (const item of items) {
    weight += weightOf(item);
    if (batch.push(item) < size && weight < maxWeight) continue;
    yield batch;
    batch = [];
    weight = 0;
  }
  if (batch.length > 0) yield batch;
}

/** Joins the pieces of a long text into parts that are each worth a write. */
export function* chunks(pieces: Iterable<string>): Generator<string> {
  for (const batch of batches(pieces, Infinity, (piece) => piece.length, 32 * 1024)) yield batch.join('');
}

export function unique<T>(...lists: readonly (readonly T[])[]): T[] {
  const all = ([] as T[]).concat(...lists);
  return all.length < 2 ? all : [...new Set(all)];
}

export function sum<T>(items: readonly T[], amountOf: (item: T) => number): number {
  return items.reduce((total, item) => total + amountOf(item), 0);
}

export function greatest<T>(items: readonly T[], amountOf: (item: T) => number, floor = 0): number {
  return items.reduce((most, item) => Math.max(most, amountOf(item)), floor);
}

/** Makes `compute` run on the first call only. */
export function once<T>(compute: () => T): () => T {
  let memo: { value: T } | undefined;
  return () => {
    memo ??= { value: compute() };
    return memo.value;
  };
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export const asText = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);

export const newestFirst = <Item extends { activeAt: number }>(items: Item[]): Item[] =>
  items.sort((a, b) => b.activeAt - a.activeAt);

/** Makes `compute` run once for each key. */
export function memoised<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const values = new Map<Key, Value>();
  return (key) => values.getOrInsertComputed(key, compute);
}
