/**
 * Where iceplan.wasm is, or its bytes.
 */
export type ModuleSource = string | URL | Uint8Array | ArrayBuffer;
/**
 * A `WebAssembly.Module`, which TypeScript declares only among the DOM's types.
 */
export type CompiledModule = object & {};
/**
 * Compiles iceplan.wasm. The result can be posted to workers, and given to any number of runtimes.
 *
 * @param {ModuleSource | CompiledModule} [source] One that is compiled is returned as it is.
 *   Default: the package's own copy, which is compiled once.
 * @returns {Promise<CompiledModule>}
 */
export declare function compileModule(source?: ModuleSource | CompiledModule): Promise<CompiledModule>;
