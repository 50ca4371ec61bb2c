import { platform } from "#platform";
import { IceplanError } from "./errors.js";
import { messageOf } from "./failures.js";
import { importMemory } from "./sandbox/memory-import.js";

/**
 * Where iceplan.wasm is, or its bytes.
 *
 * @typedef {string | URL | Uint8Array | ArrayBuffer} ModuleSource
 */

/**
 * A `WebAssembly.Module`, which TypeScript declares only among the DOM's types.
 *
 * @typedef {object & {}} CompiledModule
 */

const WHAT_TO_PASS =
  'Pass it as the option "module". In a Cloudflare Worker, pass what `import module from "iceplan/iceplan.wasm"` ' +
  "gives. In a bundle, copy node_modules/iceplan/guest/module/iceplan.wasm beside it, and pass that copy's path or URL";

/** @type {Promise<WebAssembly.Module> | undefined} */
let bundled;

/**
 * Compiles iceplan.wasm. The result can be posted to workers, and given to any number of runtimes.
 *
 * @param {ModuleSource | CompiledModule} [source] One that is compiled is returned as it is.
 *   Default: the package's own copy, which is compiled once.
 * @returns {Promise<CompiledModule>}
 */
export function compileModule(source) {
  if (source instanceof WebAssembly.Module) return Promise.resolve(source);
  if (source !== undefined) return compileGiven(/** @type {ModuleSource} */ (source));
  bundled ??= compileOwn().catch((error) => {
    bundled = undefined;
    throw error;
  });
  return bundled;
}

async function compileOwn() {
  try {
    // Bundlers for the web recognise this expression, and copy the file.
    return await compile(new URL("../../guest/module/iceplan.wasm", import.meta.url));
  } catch (cause) {
    const message = `cannot load the package's iceplan.wasm (${messageOf(cause)}). ${WHAT_TO_PASS}`;
    throw new IceplanError("invalid-argument", message, { cause });
  }
}

/** @param {ModuleSource} source */
async function compileGiven(source) {
  try {
    return await compile(source);
  } catch (cause) {
    const what = isLocation(source) ? `the module at ${source}` : "the module";
    throw new IceplanError("invalid-argument", `cannot load ${what}: ${messageOf(cause)}`, { cause });
  }
}

/** @param {ModuleSource} source */
async function compile(source) {
  const bytes = isLocation(source) ? await platform.loadModule(source) : new Uint8Array(source);
  return WebAssembly.compile(importMemory(bytes));
}

/** @param {ModuleSource} source */
function isLocation(source) {
  return typeof source === "string" || source instanceof URL;
}
