/** @import { Catalog, Storage } from "iceplan" */
/** @import { Connection } from "./connect.js" */
import { Runtime } from "iceplan";
import { baseName } from "../format.js";
import { ask, loadSession } from "../served.js";

/** The server holds each path to the table's allow-list, so the page lets all of them through. */
const SCHEMES = ["file", "http", "https", "s3", "s3a", "s3n", "gs", "abfs", "abfss", "wasb", "wasbs"];

/**
 * The tables of `iceplan view`. The server finds a table's metadata file, and reads its manifests.
 *
 * @param {number} indexSize
 * @returns {Promise<Connection>}
 */
export async function servedSource(indexSize) {
  const session = await loadSession();
  const { pathMap = [], ...limits } = session.policy;
  const policy = {
    ...limits,
    readOnly: true,
    readable: SCHEMES.map((scheme) => `${scheme}://`),
    pathMap: pathMap.map(([from, to]) => ({ from, to: asUrl(to) })),
  };
  return {
    list: async ({ signal }) => (await ask("tables", {}, signal)).json(),

    async open(table, options) {
      const form = await (await ask("table", { table }, options.signal)).formData();
      for (const warning of form.getAll("warning")) options.onWarning?.(String(warning));
      const metadata = new Uint8Array(await /** @type {File} */ (form.get("metadata")).arrayBuffer());
      const location = String(form.get("location"));
      const metadataLocation = session.inCatalog ? location : asUrl(location);
      const files = servedStorage(table, metadataLocation, metadata);
      const storage = Object.fromEntries(SCHEMES.map((scheme) => [scheme, files]));
      const runtime = new Runtime({ indexSize, policy, storage });
      // It is opened as the command line opens it, since only a table without a catalog can be a copy.
      if (!session.inCatalog) return runtime.openTable(metadataLocation, options);
      /** @type {Catalog} */
      const catalog = {
        loadTable: async () => ({ metadataLocation, commitStyle: "pointer" }),
        commit: async () => ({ outcome: "refused", error: new Error("the viewer never writes") }),
      };
      return runtime.loadTable(catalog, table, options);
    },
  };
}

/**
 * In a browser, a bare path would be relative to the page.
 *
 * @param {string} location
 */
function asUrl(location) {
  return /^[\w+.-]{2,}:/.test(location) ? location : `file://${location.replace(/^\/?/, "/")}`;
}

/**
 * The files of one version of a table. Of its metadata files, the page has only that version's.
 *
 * @param {string} table
 * @param {string} metadataLocation
 * @param {Uint8Array} metadata
 * @returns {Storage}
 */
function servedStorage(table, metadataLocation, metadata) {
  const name = baseName(metadataLocation);
  return {
    async readRange(path, offset, length, signal) {
      if (path === metadataLocation) return { data: metadata.subarray(offset, offset + length), size: metadata.length };
      const response = await ask("file", { table, path, offset: String(offset), length: String(length) }, signal);
      return { data: new Uint8Array(await response.arrayBuffer()), size: Number(response.headers.get("file-size")) };
    },
    list: async (folder) => (`${folder}/${name}` === metadataLocation ? [name] : []),
  };
}
