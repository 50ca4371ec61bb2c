/** @import { CallOptions, Storage, Table } from "iceplan" */
/** @import { Source } from "../address.js" */
import { folderStorage, IceplanError, NAMED_PLACES, RestCatalog, Runtime, s3Storage } from "iceplan";
import { findTables } from "../folder.js";
import { isServed, SERVED } from "../served.js";
import { catalogTables } from "./catalog-tables.js";
import { servedSource } from "./served-source.js";
import { WebTables } from "./web-table.js";

/**
 * What opens a source, and stays in memory alone.
 *
 * @typedef {object} Access
 * @property {[string, Blob][]} [files]
 * @property {string} [accessKeyId]
 * @property {string} [secretAccessKey]
 * @property {string} [sessionToken]
 * @property {string} [token]
 * @property {string} [credential]
 * @property {string[]} [allow] Places beyond the table's own that the user has let it read.
 */

/** @typedef {{ names: string[], failures: string[] }} Listing Failures are of the places that may hold more. */

/**
 * The way to the tables of a source.
 *
 * @typedef {object} Connection
 * @property {(options: CallOptions) => Promise<Listing>} list
 * @property {(name: string, options: CallOptions) => Promise<Table>} open
 */

/** The query screen plans one table again for each filter. */
const INDEX_SIZE = 128 * 2 ** 20;

/**
 * @param {Source} source
 * @param {Access} access
 * @param {CallOptions} options
 */
export async function connect(source, access, options) {
  // A pasted address may bring blanks with it, but a folder's name may really end in one.
  const table = /^\s*(https?|s3[an]?):/i.test(source.table) ? source.table.trim() : source.table;
  return (await connectTo({ ...source, table }, access, INDEX_SIZE)).open(table, options);
}

/**
 * @param {Source} source
 * @param {Access} access
 * @param {number} indexSize
 * @returns {Promise<Connection>}
 */
export async function connectTo(source, access, indexSize) {
  if (isServed(source)) return servedSource(indexSize);
  const { table, catalog, warehouse, endpoint, region } = source;
  const { files, allow = [], token, credential, ...keys } = access;
  if (table.startsWith("folder://") && !files) {
    throw new IceplanError("not-found", "a browser cannot reopen a folder from a link: drop it here again");
  }
  const s3 = s3Storage({ ...keys, endpoint, region });
  const web = new WebTables();
  const stores = { s3, s3a: s3, s3n: s3, http: web.storage, https: web.storage, folder: folderStorage(files ?? []) };
  const runtime = new Runtime({
    indexSize,
    policy: { readOnly: true, readable: [NAMED_PLACES, ...allow] },
    storage: { ...stores, ...(!SERVED && !table && !catalog && { sample: await sample() }) },
  });
  if (catalog) {
    const rest = new RestCatalog({ uri: catalog, warehouse, token, credential, s3: { endpoint, region } });
    return {
      list: ({ signal }) => catalogTables(rest, signal),
      open: (name, options) => runtime.loadTable(rest, name, options),
    };
  }
  return {
    list: async () => ({ names: findTables(files ?? []).locations, failures: [] }),
    open: (location, options) =>
      /^https?:/i.test(location)
        ? web.open(runtime, location, options)
        : runtime.openTable(location || "sample://events", options),
  };
}

/** @returns {Promise<Storage>} */
async function sample() {
  /** @type {Record<string, string>} */
  const urls = import.meta.glob("../../../../testdata/tables/sample/metadata/*", {
    eager: true,
    query: "?url",
    import: "default",
  });
  const files = Object.entries(urls).map(async ([path, url]) => {
    const response = await fetch(url);
    if (!response.ok) throw new IceplanError("storage", `cannot fetch the sample's ${url}: ${response.status}`);
    return /** @type {[string, Blob]} */ ([path.replace(/.*\//, "events/metadata/"), await response.blob()]);
  });
  return folderStorage(await Promise.all(files));
}
