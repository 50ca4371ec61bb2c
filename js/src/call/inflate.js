/** @import { Inflate } from "../platform/platform.js" */
import { IceplanError } from "../errors.js";

/** Where an answer stops. The guest asks again for the rest. */
const BATCH_SIZE = 4 * 2 ** 20;
/** How many blocks are inflated at once. */
const LANES = 16;

/**
 * Inflates the first one or more of `blocks`, with null for those that are left to the guest.
 *
 * Only the first block may grow to `limit`. A later one that passes a batch ends the answer, so
 * that a file of bombs costs one limit and not one for each lane.
 *
 * @param {Inflate} inflateBlock
 * @param {Uint8Array[]} blocks
 * @param {number} limit
 */
export async function inflate(inflateBlock, blocks, limit) {
  /** @type {(Uint8Array | null)[]} */
  const inflated = [];
  let firstTooLarge = blocks.length;
  let total = 0;
  const queue = blocks.entries();
  const lane = async () => {
    for (const [index, block] of queue) {
      const result = await inflateBlock(block, index === 0 ? limit : Math.min(limit, BATCH_SIZE));
      if (result === "too-large") {
        firstTooLarge = Math.min(firstTooLarge, index);
        return;
      }
      inflated[index] = result;
      total += result?.length ?? 0;
      if (total >= BATCH_SIZE) return;
    }
  };
  await Promise.all(Array.from({ length: Math.min(LANES, blocks.length) }, lane));
  if (firstTooLarge === 0) {
    const message = `an Avro block inflates to more than the limit of ${limit} bytes (policy.blockSize)`;
    throw new IceplanError("limit", message, { details: { limit: "block-size" } });
  }
  return inflated.slice(0, firstTooLarge);
}
