import { Condition } from "./concurrency.js";

/**
 * Turns work that pushes batches into an iterator that is pulled. The work waits in `emit` until
 * its batch has been consumed, and is stopped through `left` if the consumer leaves early.
 *
 * @template T
 * @param {(emit: (batch: T[]) => Promise<void>, left: AbortSignal) => Promise<unknown>} work
 * @returns {AsyncGenerator<T, void, undefined>}
 */
export async function* stream(work) {
  const left = new AbortController();
  const ready = new Condition();
  const consumed = new Condition();
  /** @type {T[][]} */
  const batches = [];
  let ended = false;

  const outcome = work((batch) => {
    batches.push(batch);
    ready.notify();
    return consumed.changed();
  }, left.signal);
  const end = () => {
    ended = true;
    ready.notify();
  };
  const settled = outcome.then(end, end);

  try {
    while (!ended) {
      const batch = batches.shift();
      if (!batch) {
        await ready.changed();
        continue;
      }
      // If the work ends meanwhile, it was stopped, and its error must not wait for the batch.
      for (let i = 0; i < batch.length && !ended; i++) yield/** @type {T} */ (batch[i]);
      consumed.notify();
    }
    await outcome;
  } finally {
    left.abort();
    await settled;
  }
}
