import type { CallOptions } from "./contracts.js";
import type { Expression } from "./expression.js";
import type { Field, Value } from "./model.js";
/**
 * The metadata tables that `Table.inspect` reads.
 */
export type MetadataTableName = "snapshots" | "history" | "refs" | "metadata_log_entries" | "partitions" | "manifests" | "entries" | "files" | "data_files" | "delete_files" | "all_manifests" | "all_entries" | "all_files" | "all_data_files" | "all_delete_files" | "partitions_by_spec" | "schema_changes";
/**
 * A struct or a map is an object.
 */
export type Cell = Value | Cell[] | {
    [key: string]: Cell;
};
/**
 * By column name, in the columns' order.
 */
export type Row = Record<string, Cell>;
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
export declare class Inspection {
    #private;
    /**
     * Reads the table as of a snapshot.
     *
     * @param {bigint} id
     */
    useSnapshot(id: bigint): Inspection;
    /**
     * Reads the table as of a branch or a tag.
     *
     * @param {string} name
     */
    useRef(name: string): Inspection;
    /**
     * Reads the table as it was at a time.
     *
     * @param {Date | number | string} time A number is milliseconds since 1970. Text is a date or a
     *   timestamp, in UTC unless it has an offset.
     */
    asOfTime(time: Date | number | string): Inspection;
    /**
     * Keeps the rows that match, by SQL's rules for nulls. Several filters must all match.
     *
     * @param {Expression | string} filter It names the metadata table's columns, such as `partition.region`.
     */
    filter(filter: Expression | string): Inspection;
    /**
     * Orders the rows, with nulls last. With a limit, only the rows up to it are held in memory.
     *
     * @param {string[]} columns Each may end in `:desc`.
     */
    sortBy(...columns: string[]): Inspection;
    /** Gives a partition's years, months and hours as people write them, such as `"2024-02"` for 649. */
    readablePartitions(): Inspection;
    /**
     * Keeps some columns. A dotted name, such as `summary.added-records`, gives a nested value a column
     * of its own under that name.
     *
     * @param {string[]} columns
     */
    select(...columns: string[]): Inspection;
    /**
     * Skips the first rows.
     *
     * @param {number} rows
     */
    offset(rows: number): Inspection;
    /**
     * Stops after so many rows.
     *
     * @param {number} rows
     */
    limit(rows: number): Inspection;
    /**
     * Returns the columns without reading any row.
     *
     * @param {CallOptions} [options]
     * @returns {Promise<Field[]>}
     */
    columns(options?: CallOptions): Promise<Field[]>;
    /**
     * Streams the rows.
     *
     * @param {CallOptions} [options]
     * @returns {AsyncGenerator<Row, void, undefined>}
     */
    rows(options?: CallOptions): AsyncGenerator<Row, void, undefined>;
}
