/** How many requests to a store are under way at once. */
export const CONCURRENCY = 32;

/**
 * Like `Promise.all(items.map(work))`, with a bound on how many run at once.
 *
 * @template T, R
 * @param {T[]} items
 * @param {(item: T) => Promise<R>} work
 * @returns {Promise<R[]>}
 */
export async function mapConcurrently(items, work) {
  const results = new Array(items.length);
  const queue = items.entries();
  const lane = async () => {
    for (const [index, item] of queue) results[index] = await work(item);
  };
  await Promise.all(Array.from({ length: Math.min(CONCURRENCY, items.length) }, lane));
  return results;
}

/** Wakes those who wait for some state to change. */
export class Condition {
  /** @type {(() => void)[]} */
  #waiters = [];

  /** @returns {Promise<void>} */
  changed() {
    return new Promise((resolve) => this.#waiters.push(resolve));
  }

  notify() {
    for (const wake of this.#waiters.splice(0)) wake();
  }
}
