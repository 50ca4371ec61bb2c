import { platform } from "#platform";
import { IceplanError } from "./errors.js";
import { messageOf } from "./failures.js";
import { importMemory } from "./sandbox/memory-import.js";

/**
 * Where iceplan.wasm is, or its bytes.
 *
 * @typedef {string | URL | Uint8Array | ArrayBuffer} ModuleSource
 */

/** @type {Promise<WebAssembly.Module> | undefined} */
let bundled;

/**
 * Compiles iceplan.wasm so that its memory can be capped. The result can be posted to workers, and
 * given to any number of runtimes.
 *
 * @param {ModuleSource} [source] Default: the package's own copy, which is compiled once.
 * @returns {Promise<WebAssembly.Module>}
 */
export function compileModule(source) {
  if (source !== undefined) return compile(source);
  // Bundlers recognise this expression, and copy the file.
  bundled ??= compile(new URL("../../guest/module/iceplan.wasm", import.meta.url)).catch((error) => {
    bundled = undefined;
    throw error;
  });
  return bundled;
}

/** @param {ModuleSource} source */
async function compile(source) {
  const named = typeof source === "string" || source instanceof URL;
  try {
    const bytes = named ? await platform.loadModule(source) : new Uint8Array(source);
    return await WebAssembly.compile(importMemory(bytes));
  } catch (cause) {
    const what = named ? `the module at ${source}` : "the module";
    throw new IceplanError("invalid-argument", `cannot load ${what}: ${messageOf(cause)}`, { cause });
  }
}
