/**
 * Gathers a stream. It gives nothing if the stream fails, since a part of a plan must not be taken
 * for the whole.
 *
 * @template T
 * @param {AsyncIterable<T>} results
 * @returns {Promise<T[]>}
 */
export async function collect(results) {
  const all = [];
  for await (const result of results) all.push(result);
  return all;
}
