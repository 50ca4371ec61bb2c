/** @import { CallOptions, Table } from "iceplan" */
/** @import { Source } from "../address.js" */
/** @import { Access } from "./connect.js" */
/** @import { ListName, Question } from "./lists.js" */
import { collect } from "iceplan";
import { FileCensus } from "../analysis/census.js";
import { findings } from "../analysis/health.js";
import { connect } from "./connect.js";
import { at, Lists, manifestsAt } from "./lists.js";
import { warehouseMethods } from "./warehouse.js";

/** @typedef {typeof methods} Methods */

/** @type {Table} */
let table;
/** @type {Lists} */
let lists;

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

  /**
   * @param {Question} question
   * @param {CallOptions} options
   */
  manifests: (question, options) => manifestsAt(table, question, options),

  /**
   * @param {Question} question
   * @param {CallOptions} options
   */
  async health(question, options) {
    const manifests = await manifestsAt(table, question, options);
    const census = new FileCensus(table.properties);
    const files = at(table.inspect("files"), question).select("content", "record_count", "file_size_in_bytes");
    for await (const file of files.rows(options)) census.add(file);
    return { census, manifests: manifests.length, findings: findings(table, manifests, census) };
  },

  /**
   * @param {Question} question
   * @param {CallOptions} options
   */
  async explain(question, options) {
    const started = performance.now();
    const { explanation } = await lists.explain(question, options);
    return { ...explanation, question, duration: performance.now() - started };
  },

  /**
   * @param {ListName} name
   * @param {CallOptions} options
   */
  length: async (name, options) => (await lists.get(name, options)).length,

  /**
   * @param {ListName & { start: number, end: number }} page
   * @param {CallOptions} options
   */
  rows: async (page, options) => (await lists.get(page, options)).slice(page.start, page.end, options),

  /**
   * @param {{ sortBy: string[], targetSize: number, filter: string }} choices
   * @param {CallOptions} options
   */
  previewRewrite({ sortBy, targetSize, filter }, options) {
    const rewrite = table
      .rewriteManifests()
      .sortBy(...sortBy)
      .targetSize(targetSize);
    return (filter.trim() ? rewrite.filter(filter) : rewrite).dryRun(options);
  },
};
