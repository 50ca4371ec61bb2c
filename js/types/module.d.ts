/**
 * Where iceplan.wasm is, or its bytes.
 */
export type ModuleSource = string | URL | Uint8Array | ArrayBuffer;
/**
 * Compiles iceplan.wasm so that its memory can be capped. The result can be posted to workers, and
 * given to any number of runtimes.
 *
 * @param {ModuleSource} [source] Default: the package's own copy, which is compiled once.
 * @returns {Promise<WebAssembly.Module>}
 */
export declare function compileModule(source?: ModuleSource): Promise<WebAssembly.Module>;
