import type { CallOptions } from "./contracts.js";
import type { Field, Value } from "./model.js";
export type Cell = Value | Cell[] | {
    [key: string]: Cell;
};
export type Row = Record<string, Cell>;
/** @typedef {Value | Cell[] | { [key: string]: Cell }} Cell A struct or a map is an object. */
/** @typedef {Record<string, Cell>} Row By column name, in the columns' order. */
/** Reads a metadata table. Like a scan, it is immutable. */
export declare class Inspection {
    #private;
    /** @param {bigint} id */
    useSnapshot(id: bigint): Inspection;
    /** @param {string} name */
    useRef(name: string): Inspection;
    /** @param {Date | number} time */
    asOfTime(time: Date | number): Inspection;
    /** @param {string} text A date, a timestamp or milliseconds. */
    asOf(text: string): Inspection;
    /**
     * Keeps some top-level columns.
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
     * @param {CallOptions} [options]
     * @returns {AsyncGenerator<Row, void, undefined>}
     */
    rows(options?: CallOptions): AsyncGenerator<Row, void, undefined>;
}
