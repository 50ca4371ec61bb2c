import type { CallOptions, Catalog, Storage } from "./contracts.js";
import type { CompiledModule, ModuleSource } from "./module.js";
import type { Policy } from "./policy.js";
import { Table } from "./table.js";
/**
 * The settings of a runtime, all of which have defaults.
 */
export type RuntimeOptions = {
    policy?: Policy;
    /**
     * Serves URLs, by lower-case scheme. `http` and `https`
     * are built in, and so is `file` in Node.
     */
    storage?: Record<string, Storage>;
    /**
     * Stands for the package's iceplan.wasm where the
     * package cannot find that file, as in a Cloudflare Worker.
     */
    module?: ModuleSource | CompiledModule;
    /**
     * Bounds the instances in use at once. Each call holds one until it
     * ends, so calls nested in a stream's loop need more than one. Default: no bound.
     */
    instances?: number;
    /**
     * Bounds the manifest index in memory, in bytes. With one, a plan reads
     * only the manifests that earlier plans have not. Default: 0, which keeps none.
     */
    indexSize?: number;
    /**
     * The manifest bytes in one unit of work. Default: 2 MiB.
     */
    shardSize?: number;
    /**
     * Takes the sorted runs of large rewrites, in Node. Default: the system's.
     */
    tempDir?: string;
};
/**
 * The settings of a runtime, all of which have defaults.
 *
 * @typedef {object} RuntimeOptions
 * @property {Policy} [policy]
 * @property {Record<string, Storage>} [storage] Serves URLs, by lower-case scheme. `http` and `https`
 *   are built in, and so is `file` in Node.
 * @property {ModuleSource | CompiledModule} [module] Stands for the package's iceplan.wasm where the
 *   package cannot find that file, as in a Cloudflare Worker.
 * @property {number} [instances] Bounds the instances in use at once. Each call holds one until it
 *   ends, so calls nested in a stream's loop need more than one. Default: no bound.
 * @property {number} [indexSize] Bounds the manifest index in memory, in bytes. With one, a plan reads
 *   only the manifests that earlier plans have not. Default: 0, which keeps none.
 * @property {number} [shardSize] The manifest bytes in one unit of work. Default: 2 MiB.
 * @property {string} [tempDir] Takes the sorted runs of large rewrites, in Node. Default: the system's.
 */
/**
 * A pool of instances, with a policy and storage. No instance or index passes from one runtime to
 * another, so give each tenant its own: they share the compiled module, and cost little.
 */
export declare class Runtime {
    #private;
    /** @param {RuntimeOptions} [options] */
    constructor(options?: RuntimeOptions);
    /**
     * Opens a table by its folder, its metadata folder or a metadata file, given as a path or a URL.
     * In a browser, a path is relative to the page.
     *
     * @param {string | URL} location
     * @param {CallOptions} [options]
     */
    openTable(location: string | URL, options?: CallOptions): Promise<Table>;
    /**
     * Opens a catalog's table by a name such as `db.events`.
     *
     * @param {Catalog} catalog
     * @param {string} name
     * @param {CallOptions} [options]
     */
    loadTable(catalog: Catalog, name: string, options?: CallOptions): Promise<Table>;
}
/**
 * Opens a table in a runtime of its own.
 *
 * @param {string | URL} location
 * @param {RuntimeOptions & CallOptions} [options]
 */
export declare function openTable(location: string | URL, { signal, onProgress, onWarning, onUsage, ...options }?: RuntimeOptions & CallOptions): Promise<Table>;
/**
 * Opens a catalog's table in a runtime of its own.
 *
 * @param {Catalog} catalog
 * @param {string} name
 * @param {RuntimeOptions & CallOptions} [options]
 */
export declare function loadTable(catalog: Catalog, name: string, { signal, onProgress, onWarning, onUsage, ...options }?: RuntimeOptions & CallOptions): Promise<Table>;
