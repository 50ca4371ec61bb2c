// The rows of Files and Partitions. They are light, so that a large table's fit in a tab.

/** @import { CallOptions, Cell, Inspection, Row, Table } from "iceplan" */
import { collect, filters, IceplanError } from "iceplan";
import { at, idOf } from "../choice.js";
import { baseName, labels } from "../format.js";

/**
 * @typedef {object} FileRow
 * @property {string} path
 * @property {number} content
 * @property {string} partition
 * @property {number} rows
 * @property {number} size
 * @property {Cell} lower Of the chosen column.
 * @property {Cell} upper
 * @property {string} manifest
 * @property {number | null} offset Of a deletion vector in its file.
 */

/**
 * @typedef {object} PartitionRow
 * @property {string} partition
 * @property {number} spec
 * @property {number} rows
 * @property {number} size
 * @property {number} files
 * @property {number | null} average
 * @property {number} deleteFiles
 * @property {string | null} updated
 */

/**
 * @typedef {object} Reading
 * @property {string} snapshot
 * @property {string} [where] A filter on the metadata table's columns.
 * @property {string} [order] A field of the row, which may end in `:desc`.
 * @property {string} [manifest]
 * @property {string} [bounds] The column whose bounds are wanted.
 */

export const MOST_ROWS = 1_000_000;
/** Beyond this many, it is the store that fails, and not a few files. */
const MOST_UNREADABLE = 5;
const FILE_COLUMNS = [
  "content",
  "file_path",
  "partition_labels",
  "record_count",
  "file_size_in_bytes",
  "manifest_path",
  "content_offset",
];

/**
 * @param {Table} table
 * @param {string} snapshot
 * @param {CallOptions} options
 */
export function manifestsAt(table, snapshot, options) {
  return collect(table.manifests(snapshot ? BigInt(idOf(table, snapshot)) : undefined, options));
}

/**
 * @param {Table} table
 * @param {Reading} reading
 * @param {CallOptions} options
 */
export async function readFiles(table, reading, options) {
  const { manifest, bounds } = reading;
  const [lower = "", upper = ""] = bounds
    ? ["lower", "upper"].map((end) => `snapshot_metrics.${bounds}.${end}_bound`)
    : [];
  const orders = { path: "file_path", rows: "record_count", size: "file_size_in_bytes", lower, upper };
  let files = await narrow(table.inspect("files"), reading, orders, options);
  files = files.select(...FILE_COLUMNS, ...[lower, upper].filter(Boolean)).limit(MOST_ROWS);
  if (manifest) files = files.filter(filters.equal("manifest_path", manifest));

  /** @type {string[]} */
  const unreadable = [];
  for (;;) {
    try {
      return { rows: await fileRows(files, lower, upper, options), unreadable };
    } catch (error) {
      if (!(error instanceof IceplanError) || !error.details.path || unreadable.length === MOST_UNREADABLE) throw error;
      // A copied table's manifest is read at another path than the recorded one.
      const name = baseName(error.details.path);
      const listed = await manifestsAt(table, reading.snapshot, options);
      const bad = listed.find(({ path }) => baseName(path) === name);
      if (!bad) throw error;
      unreadable.push(error.message);
      files = files.filter(filters.notEqual("manifest_path", bad.path));
    }
  }
}

/**
 * @param {Inspection} files
 * @param {string} lower
 * @param {string} upper
 * @param {CallOptions} options
 */
async function fileRows(files, lower, upper, options) {
  /** @type {Map<string, string>} Many rows share each of these texts. */
  const texts = new Map();
  /** @param {string} text */
  const shared = (text) => texts.get(text) ?? (texts.set(text, text) && text);
  /** @type {FileRow[]} */
  const rows = [];
  for await (const row of files.rows(options)) {
    rows.push({
      path: String(row.file_path),
      content: Number(row.content),
      partition: shared(labels(row.partition_labels)),
      rows: Number(row.record_count),
      size: Number(row.file_size_in_bytes),
      lower: row[lower] ?? null,
      upper: row[upper] ?? null,
      manifest: shared(String(row.manifest_path)),
      offset: row.content_offset === null ? null : Number(row.content_offset),
    });
  }
  return rows;
}

/**
 * Reads all that one file's entry holds, from its own manifest alone.
 *
 * @param {Table} table
 * @param {{ snapshot: string, path: string, manifest: string, offset: number | null }} file
 * @param {CallOptions} options
 * @returns {Promise<Row | null>}
 */
export async function readFile(table, { snapshot, path, manifest, offset }, options) {
  let files = at(table.inspect("files"), snapshot)
    .filter(filters.equal("manifest_path", manifest))
    .filter(filters.equal("file_path", path))
    .select("file_format", "spec_id", "equality_ids", "snapshot_metrics");
  if (offset !== null) files = files.filter(filters.equal("content_offset", offset));
  return (await collect(files.limit(1).rows(options)))[0] ?? null;
}

/**
 * @param {Table} table
 * @param {Reading} reading
 * @param {CallOptions} options
 */
export async function readPartitions(table, reading, options) {
  const partitions = await narrow(table.inspect("partitions_by_spec"), reading, {}, options);
  /** @type {PartitionRow[]} */
  const rows = [];
  for await (const row of partitions.rows(options)) {
    const [size, files] = [Number(row.total_data_file_size_in_bytes), Number(row.file_count)];
    rows.push({
      partition: labels(row.partition_labels),
      spec: Number(row.spec_id),
      rows: Number(row.record_count),
      size,
      files,
      average: files > 0 ? Math.round(size / files) : null,
      deleteFiles: Number(row.position_delete_file_count) + Number(row.equality_delete_file_count),
      updated: /** @type {string | null} */ (row.last_updated_at),
    });
  }
  // Some of these are sums and quotients, which the module cannot sort by.
  const [key, direction] = (reading.order ?? "").split(":");
  if (key && key !== "partition") {
    /** @param {PartitionRow} row */
    const weight = (row) => Number(key === "updated" ? new Date(row.updated ?? 0) : Reflect.get(row, key));
    rows.sort((a, b) => (direction ? weight(b) - weight(a) : weight(a) - weight(b)));
  }
  return { rows };
}

/**
 * Applies the snapshot, the filter, and an order that the module knows.
 *
 * @param {Inspection} inspection
 * @param {Reading} reading
 * @param {Record<string, string>} orders The metadata table's column for each field of a row.
 * @param {CallOptions} options
 */
async function narrow(inspection, { snapshot, where, order = "" }, orders, options) {
  const [key = "", direction = "asc"] = order.split(":");
  let column = Object.hasOwn(orders, key) ? orders[key] : "";
  // A table that was never partitioned has no such column.
  if (key === "partition" && (await inspection.columns(options)).some(({ name }) => name === key)) column = key;
  let narrowed = at(inspection, snapshot);
  if (where?.trim()) narrowed = narrowed.filter(where);
  return column ? narrowed.sortBy(`${column}:${direction}`) : narrowed;
}
