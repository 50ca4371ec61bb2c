/** @import { Inflate, Platform } from "./platform.js" */
import { readFile } from "node:fs/promises";
import { setImmediate } from "node:timers/promises";
import { promisify } from "node:util";
import zlib from "node:zlib";
import { download } from "./download.js";
import { fileStorage } from "./node-files.js";
import { absolute, compare, errnoOf, realPath } from "./node-paths.js";
import { ScratchFiles } from "./node-scratch.js";
import { freeAddressSpace } from "./node-space.js";

const inflateRaw = promisify(zlib.inflateRaw);
const deflateRaw = promisify(zlib.deflateRaw);

/** Below this, as with PyIceberg's one block an entry, a trip to another thread costs more than it saves. */
const SMALLEST_THREADED_BLOCK = 4096;
/** Java ends a block with the entry that takes it past 64,000 bytes. */
const USUAL_BLOCK_SIZE = 72 * 1024;

/** @type {Inflate} */
async function inflate(block, limit) {
  try {
    if (block.length < SMALLEST_THREADED_BLOCK) return zlib.inflateRawSync(block, { maxOutputLength: limit });
    // Each chunk of output is a trip to the thread pool, so most blocks should fit in one.
    const chunkSize = Math.min(Math.max(USUAL_BLOCK_SIZE, 3 * block.length), 2 ** 20);
    return await inflateRaw(block, { maxOutputLength: limit, chunkSize });
  } catch (error) {
    return errnoOf(error) === "ERR_BUFFER_TOO_LARGE" ? "too-large" : null;
  }
}

/** @param {string | URL} source */
function loadModule(source) {
  if (/^https?:/i.test(String(source))) return download(source);
  return readFile(/^file:/i.test(String(source)) ? new URL(source) : source);
}

/** @type {Platform} */
export const platform = {
  loadModule,
  absolute,
  pause: () => setImmediate(),
  // Node sends this for `cache: "no-cache"`, but Deno and Bun do not.
  revalidate: { "cache-control": "max-age=0" },
  freeAddressSpace,
  inflate,
  deflate: (block) => deflateRaw(block, { chunkSize: 1024 + block.length }),
  local: { storage: fileStorage, realPath, compare, newScratch: (folder) => new ScratchFiles(folder) },
};
