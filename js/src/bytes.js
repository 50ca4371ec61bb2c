/** @param {Uint8Array[]} parts */
export function concat(parts) {
  const whole = new Uint8Array(totalLength(parts));
  let offset = 0;
  for (const part of parts) {
    whole.set(part, offset);
    offset += part.length;
  }
  return whole;
}

/** @param {(Uint8Array | null)[]} parts */
export function totalLength(parts) {
  return parts.reduce((sum, part) => sum + (part?.length ?? 0), 0);
}

/** @param {Uint8Array} bytes */
export function toHex(bytes) {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0").toUpperCase()).join("");
}

/** @param {number} length */
export function randomBytes(length) {
  return crypto.getRandomValues(new Uint8Array(length));
}

/**
 * Web APIs refuse views of shared memory, which this package never makes.
 *
 * @param {Uint8Array} bytes
 */
export function unshared(bytes) {
  return /** @type {Uint8Array<ArrayBuffer>} */ (bytes);
}

/**
 * Iterates over a stream, and cancels it when left early. Safari cannot `for await` over one.
 *
 * @param {ReadableStream<Uint8Array> | null} stream
 */
export async function* chunksOf(stream) {
  const reader = stream?.getReader();
  if (!reader) return;
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
  } finally {
    reader.cancel().catch(() => {});
  }
}
