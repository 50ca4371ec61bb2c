/** @import { CallOptions, Catalog, Storage } from "./contracts.js" */
/** @import { CompiledModule, ModuleSource } from "./module.js" */
/** @import { Policy } from "./policy.js" */
import { platform } from "#platform";
import { Blobs } from "./blobs.js";
import { IceplanError } from "./errors.js";
import { checkKeys } from "./failures.js";
import { compileModule } from "./module.js";
import { resolvePolicy } from "./policy.js";
import { Pool } from "./sandbox/pool.js";
import { httpStorage } from "./storage/http.js";
import { Table } from "./table.js";
import { openVersion } from "./version.js";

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
export class Runtime {
  #shared;

  /** @param {RuntimeOptions} [options] */
  constructor(options = {}) {
    checkKeys("a runtime", options, ["policy", "storage", "module", "instances", "indexSize", "shardSize", "tempDir"]);
    const { module, instances = Infinity } = options;
    if (!(instances >= 1)) throw new IceplanError("invalid-argument", `instances must be 1 or more, not ${instances}`);
    const web = httpStorage();
    const builtIn = { http: web, https: web, ...(platform.local && { file: platform.local.storage }) };
    this.#shared = {
      pool: new Pool(compileOnce(module), Math.floor(instances)),
      storage: new Map(Object.entries({ ...builtIn, ...options.storage })),
      policy: resolvePolicy(options.policy ?? {}),
      index: Blobs.ofSize(options.indexSize ?? 0),
      shardSize: options.shardSize ?? 0,
      tempDir: options.tempDir,
    };
  }

  /**
   * Opens a table by its folder, its metadata folder or a metadata file, given as a path or a URL.
   * In a browser, a path is relative to the page.
   *
   * @param {string | URL} location
   * @param {CallOptions} [options]
   */
  async openTable(location, options = {}) {
    if (!location) throw new IceplanError("invalid-argument", "the table's location is empty");
    const origin = { location: platform.absolute(String(location)), name: "" };
    return new Table(await openVersion({ ...this.#shared, origin }, options));
  }

  /**
   * Opens a catalog's table by a name such as `db.events`.
   *
   * @param {Catalog} catalog
   * @param {string} name
   * @param {CallOptions} [options]
   */
  async loadTable(catalog, name, options = {}) {
    return new Table(await openVersion({ ...this.#shared, origin: { catalog, name } }, options));
  }
}

/**
 * Opens a table in a runtime of its own.
 *
 * @param {string | URL} location
 * @param {RuntimeOptions & CallOptions} [options]
 */
export async function openTable(location, { signal, onProgress, onWarning, onUsage, ...options } = {}) {
  return new Runtime(options).openTable(location, { signal, onProgress, onWarning, onUsage });
}

/**
 * Opens a catalog's table in a runtime of its own.
 *
 * @param {Catalog} catalog
 * @param {string} name
 * @param {RuntimeOptions & CallOptions} [options]
 */
export async function loadTable(catalog, name, { signal, onProgress, onWarning, onUsage, ...options } = {}) {
  return new Runtime(options).loadTable(catalog, name, { signal, onProgress, onWarning, onUsage });
}

/**
 * Returns a function that gives the compiled module, and tries again after a failure.
 *
 * @param {RuntimeOptions["module"]} source
 * @returns {() => Promise<WebAssembly.Module>}
 */
function compileOnce(source) {
  /** @type {Promise<WebAssembly.Module> | undefined} */
  let compiled;
  return () => {
    compiled ??= compileModule(source).catch((error) => {
      compiled = undefined;
      throw error;
    });
    return compiled;
  };
}
