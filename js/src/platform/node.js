/** @import { Inflate, Platform } from "./platform.js" */
import { readFile } from "node:fs/promises";
import { setImmediate } from "node:timers/promises";
import { promisify } from "node:util";
import zlib from "node:zlib";
import { download } from "./download.js";
import { fileStorage } from "./node-files.js";
import { absolute, errnoOf, realPath } from "./node-paths.js";
import { ScratchFiles } from "./node-scratch.js";

const inflateRaw = promisify(zlib.inflateRaw);
const deflateRaw = promisify(zlib.deflateRaw);

/** Below this, as with PyIceberg's one block an entry, a trip to another thread costs more than it saves. */
const SMALLEST_THREADED_BLOCK = 4096;

/** @type {Inflate} */
async function inflate(block, limit) {
  // Each chunk of output is a trip to the thread pool, so most blocks should fit in one.
  const options = { maxOutputLength: limit, chunkSize: Math.min(1024 + 6 * block.length, 2 ** 20) };
  try {
    return block.length < SMALLEST_THREADED_BLOCK
      ? zlib.inflateRawSync(block, options)
      : await inflateRaw(block, options);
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
  inflate,
  deflate: (block) => deflateRaw(block, { chunkSize: 1024 + block.length }),
  local: { storage: fileStorage, realPath, newScratch: (folder) => new ScratchFiles(folder) },
};
