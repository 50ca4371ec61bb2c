/** @import { Inflate, Platform } from "./platform.js" */
import { chunksOf, concat, unshared } from "../bytes.js";
import { LOCAL, schemeOf } from "../call/locations.js";
import { download } from "./download.js";

/** Below this, as with PyIceberg's one block an entry, a stream costs more than it saves. */
const SMALLEST_NATIVE_BLOCK = 4096;

/** @type {Inflate} */
async function inflate(block, limit) {
  if (block.length < SMALLEST_NATIVE_BLOCK) return null;
  const parts = [];
  let size = 0;
  try {
    for await (const part of through(new DecompressionStream("deflate-raw"), block)) {
      size += part.length;
      if (size > limit) return "too-large";
      parts.push(part);
    }
    return concat(parts);
  } catch {
    // Damage, or the bytes that PyIceberg leaves after a block. The guest tells them apart.
    return null;
  }
}

/** @param {Uint8Array} block */
async function deflate(block) {
  const parts = [];
  for await (const part of through(new CompressionStream("deflate-raw"), block)) parts.push(part);
  return concat(parts);
}

/**
 * @param {CompressionStream | DecompressionStream} codec
 * @param {Uint8Array} bytes
 */
function through(codec, bytes) {
  const writer = codec.writable.getWriter();
  // A failure also reaches the reader.
  Promise.all([writer.write(unshared(bytes)), writer.close()]).catch(() => {});
  return chunksOf(codec.readable);
}

function hasRawDeflate() {
  try {
    return Boolean(new DecompressionStream("deflate-raw"));
  } catch {
    return false;
  }
}

/**
 * A timer would be slowed to one a second in a background tab.
 *
 * @returns {Promise<void>}
 */
function pause() {
  return new Promise((resolve) => {
    if (typeof MessageChannel === "undefined") return void setTimeout(resolve);
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(null);
  });
}

/**
 * A path is relative to the page. A `file:` URL stays unescaped, as tables record it.
 *
 * @param {string} place
 */
function absolute(place) {
  const isPath = schemeOf(place) === LOCAL && !/^file:/i.test(place);
  return isPath && globalThis.location ? new URL(place, location.href).href : place;
}

/** @type {Platform} */
export const platform = {
  loadModule: download,
  absolute,
  pause,
  ...(hasRawDeflate() && { inflate, deflate }),
};
