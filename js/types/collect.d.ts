/**
 * Gathers a stream. It gives nothing if the stream fails, since a part of a plan must not be taken
 * for the whole.
 *
 * @template T
 * @param {AsyncIterable<T>} results
 * @returns {Promise<T[]>}
 */
export declare function collect<T>(results: AsyncIterable<T>): Promise<T[]>;
