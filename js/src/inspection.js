/** @import { CallOptions } from "./contracts.js" */
/** @import { Expression } from "./expression.js" */
/** @import { Field, Value } from "./model.js" */
import { Call } from "./call/call.js";
import * as decode from "./decode.js";
import { asOfTime, filter as encodeFilter, snapshotId } from "./encode.js";

/**
 * The metadata tables that `Table.inspect` reads.
 *
 * @typedef {"snapshots" | "history" | "refs" | "metadata_log_entries" | "partitions" | "manifests" | "entries" | "files" | "data_files" | "delete_files" | "all_manifests" | "all_entries" | "all_files" | "all_data_files" | "all_delete_files" | "partitions_by_spec" | "schema_changes"} MetadataTableName
 */

/**
 * A struct or a map is an object.
 *
 * @typedef {Value | Cell[] | { [key: string]: Cell }} Cell
 */
/**
 * By column name, in the columns' order.
 *
 * @typedef {Record<string, Cell>} Row
 */

/** Reads rows: a metadata table, or the result of `health`, `verify` or `diff`. Like a scan, it is immutable. */
export class Inspection {
  #version;
  #operation;
  #request;

  /**
   * @internal
   * @param {import("./version.js").Version} version
   * @param {"inspect" | "health" | "verify" | "diff"} operation
   * @param {{ refinements?: object[], [key: string]: unknown }} request
   */
  constructor(version, operation, request) {
    this.#version = version;
    this.#operation = operation;
    this.#request = request;
  }

  /**
   * Reads the table as of a snapshot.
   *
   * @param {bigint} id
   */
  useSnapshot(id) {
    return this.#refine({ op: "use-snapshot", id: snapshotId(id) });
  }

  /**
   * Reads the table as of a branch or a tag.
   *
   * @param {string} name
   */
  useRef(name) {
    return this.#refine({ op: "use-ref", name });
  }

  /**
   * Reads the table as it was at a time.
   *
   * @param {Date | number | string} time A number is milliseconds since 1970. Text is a date or a
   *   timestamp, in UTC unless it has an offset.
   */
  asOfTime(time) {
    return this.#refine(asOfTime(time));
  }

  /**
   * Keeps the rows that match, by SQL's rules for nulls. Several filters must all match.
   *
   * @param {Expression | string} filter It names the metadata table's columns, such as `partition.region`.
   */
  filter(filter) {
    return this.#refine({ op: "filter", value: encodeFilter(filter) });
  }

  /**
   * Orders the rows, with nulls last. With a limit, only the rows up to it are held in memory.
   *
   * @param {string[]} columns Each may end in `:desc`.
   */
  sortBy(...columns) {
    return this.#refine({ op: "sort-by", names: columns });
  }

  /** Gives a partition's years, months and hours as people write them, such as `"2024-02"` for 649. */
  readablePartitions() {
    return this.#refine({ op: "readable-partitions" });
  }

  /**
   * Keeps some columns. A dotted name, such as `summary.added-records`, gives a nested value a column
   * of its own under that name.
   *
   * @param {string[]} columns
   */
  select(...columns) {
    return this.#refine({ op: "select", names: columns });
  }

  /**
   * Skips the first rows.
   *
   * @param {number} rows
   */
  offset(rows) {
    return new Inspection(this.#version, this.#operation, { ...this.#request, offset: rows });
  }

  /**
   * Stops after so many rows.
   *
   * @param {number} rows
   */
  limit(rows) {
    return new Inspection(this.#version, this.#operation, { ...this.#request, limit: rows });
  }

  /**
   * Returns the columns without reading any row.
   *
   * @param {CallOptions} [options]
   * @returns {Promise<Field[]>}
   */
  columns(options = {}) {
    return Call.make(this.#version, this.#operation, options, async (call) => {
      /** @type {Field[]} */
      const columns = [];
      const outputs = { columns: (/** @type {unknown} */ body) => columns.push(...decode.list(body, decode.field)) };
      await call.run({ ...this.#request, limit: 0 }, outputs);
      return columns;
    });
  }

  /**
   * Streams the rows.
   *
   * @param {CallOptions} [options]
   * @returns {AsyncGenerator<Row, void, undefined>}
   */
  rows(options = {}) {
    return Call.stream(this.#version, this.#operation, options, (call, emit) => {
      /** @type {Field[]} */
      let columns = [];
      /** @type {(cells: unknown[]) => Row} */
      const row = (cells) =>
        Object.fromEntries(columns.map((column, i) => [column.name, decode.cell(cells[i], column)]));
      return call.run(this.#request, {
        columns(body) {
          columns = decode.list(body, decode.field);
        },
        rows: (batch) => emit(decode.list(batch, row)),
      });
    });
  }

  /** @param {object} refinement */
  #refine(refinement) {
    const refinements = [...(this.#request.refinements ?? []), refinement];
    return new Inspection(this.#version, this.#operation, { ...this.#request, refinements });
  }
}
