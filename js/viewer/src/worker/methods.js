/** @import { CallOptions, Table } from "iceplan" */
/** @import { Source } from "../address.js" */
/** @import { Access } from "./connect.js" */
/** @import { ListName } from "./lists.js" */
import { collect } from "iceplan";
import { FileCensus } from "../analysis/census.js";
import { at } from "../choice.js";
import { rowKey } from "../row-key.js";
import { connect } from "./connect.js";
import { manifestsAt, readFile } from "./files.js";
import { Lists } from "./lists.js";
import { explainFile, findFiles, funnel, matchingRows, targetsOf } from "./query.js";
import { sheetOf, totalsOf } from "./sheets.js";
import { findingsAt, previewRewrite, verify } from "./upkeep.js";
import { warehouseMethods } from "./warehouse.js";

/** @typedef {typeof methods} Methods */

/** @type {Table} */
let table;
/** @type {Lists} */
let lists;

const MOST_CULPRITS = 5;

/**
 * @template Input, Output
 * @param {(table: Table, input: Input, options: CallOptions) => Output} method
 * @returns {(input: Input, options: CallOptions) => Output}
 */
function onTable(method) {
  return (input, options) => method(table, input, options);
}

/** What the page may ask. It asks for nothing else until `open` has answered. */
export const methods = {
  ...warehouseMethods,

  /**
   * @param {{ source: Source, access: Access }} input
   * @param {CallOptions} options
   */
  async open({ source, access }, options) {
    table = await connect(source, access, options);
    lists = new Lists(table);
    const { name, uuid, location, metadataLocation, formatVersion, properties, schema, schemas, spec, specs, refs } =
      table;
    const snapshots = await collect(table.snapshots(options));
    const { currentSnapshot } = table;
    return {
      name,
      uuid,
      location,
      metadataLocation,
      formatVersion,
      properties,
      schema,
      schemas,
      spec,
      specs,
      refs,
      snapshots,
      currentSnapshot,
    };
  },

  manifests: onTable(manifestsAt),
  file: onTable(readFile),
  funnel: onTable(funnel),
  matchingRows: onTable(matchingRows),
  findFiles: onTable(findFiles),
  explainFile: onTable(explainFile),
  targets: onTable(targetsOf),
  verify: onTable(verify),
  previewRewrite: onTable(previewRewrite),

  /**
   * @param {string} snapshot
   * @param {CallOptions} options
   */
  async census(snapshot, options) {
    const manifests = await manifestsAt(table, snapshot, options);
    const census = new FileCensus();
    const files = at(table.inspect("files"), snapshot).select("content", "record_count", "file_size_in_bytes");
    for await (const file of files.rows(options)) census.add(file);
    const deleteManifests = manifests.filter(({ content }) => content === "deletes").length;
    return { census, manifests: manifests.length, deleteManifests };
  },

  /**
   * @param {string} snapshot
   * @param {CallOptions} options
   */
  async findings(snapshot, options) {
    const findings = await findingsAt(table, snapshot, options);
    return findings.map((finding) => ({ ...finding, worst: finding.worst.slice(0, MOST_CULPRITS) }));
  },

  /**
   * Returns the paths of the manifests that overlap another.
   *
   * @param {string} snapshot
   * @param {CallOptions} options
   */
  async overlapping(snapshot, options) {
    const findings = (await findingsAt(table, snapshot, options)).filter((f) => f.check === "overlapping-manifests");
    return new Set(findings.flatMap(({ worst }) => worst.map(({ name }) => name)));
  },

  /**
   * @param {null} _
   * @param {CallOptions} options
   */
  schemaChanges: (_, options) => collect(table.inspect("schema_changes").rows(options)),

  /**
   * Returns the rows of a diff that are few.
   *
   * @param {{ from: string, to: string }} ends
   * @param {CallOptions} options
   */
  async diff(ends, options) {
    const only = ["from", "to", "schema", "spec", "total"];
    const { rows } = await lists.get({ kind: "diff", snapshot: "", ...ends, only }, options);
    return { ends, rows: /** @type {import("iceplan").Row[]} */ (rows) };
  },

  /**
   * @param {ListName} name
   * @param {CallOptions} options
   */
  async summary(name, options) {
    const { rows, ...gaps } = await lists.get(name, options, true);
    return { length: rows.length, totals: totalsOf(name, rows), ...gaps };
  },

  /**
   * @param {{ list: ListName, start: number, end: number }} page
   * @param {CallOptions} options
   */
  async rows({ list, start, end }, options) {
    return { start, rows: (await lists.get(list, options)).rows.slice(start, end) };
  },

  /**
   * @param {{ list: ListName, key: string }} row
   * @param {CallOptions} options
   */
  async indexOf({ list, key }, options) {
    return key ? (await lists.get(list, options)).rows.findIndex((row) => rowKey(list.kind, row) === key) : -1;
  },

  /**
   * @param {ListName} name
   * @param {CallOptions} options
   */
  csv: async (name, options) => sheetOf(name, (await lists.get(name, options)).rows),
};
