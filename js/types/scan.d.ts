import type { Answer } from "./aggregate.js";
import type { CallOptions } from "./contracts.js";
import type { Filter } from "./filters.js";
import type { Explanation, ResolvedScan, ScanReport, ScanTask, Schema, TaskGroup } from "./model.js";
import type { Table } from "./table.js";
/**
 * What all scans share. A scan is immutable: each refinement returns a new one. It reads the
 * version of the table that it was made from, and its mistakes are reported when it is planned.
 *
 * Damage can come to light after some results, so a stream is whole only if it ends without error.
 *
 * @template {ScanTask} [Task=ScanTask]
 */
export declare class Scan<Task extends ScanTask = ScanTask> {
    #private;
    /** The table being scanned. */
    get table(): Table;
    /**
     * Keeps the files that may hold a matching row. Several filters must all match.
     *
     * @param {Filter} filter
     */
    filter(filter: Filter): this;
    /**
     * Projects columns by name. The filter's columns are added to them.
     *
     * @param {string[]} columns
     */
    select(...columns: string[]): this;
    /**
     * Sets the projection as a schema. It does not combine with `select`.
     *
     * @param {Schema} schema
     */
    project(schema: Schema): this;
    /**
     * Says whether column names must match in case. Default: true.
     *
     * @param {boolean} sensitive
     */
    caseSensitive(sensitive: boolean): this;
    /**
     * Fills each file's `stats` for the given columns, or for all.
     *
     * @param {string[]} columns
     */
    includeColumnStats(...columns: string[]): this;
    /**
     * Gives the scan's filter and each residual a form in SQL, as `sql`. The plan then follows SQL's rules
     * for nulls and NaN, so a reader that applies only the residuals gets an engine's rows.
     */
    includeSql(): this;
    /** Prunes by the filter as usual, but gives every task a residual of true. */
    ignoreResiduals(): this;
    /**
     * Gives years, months and hours as people write them, such as `"2024-02"` for 649, in partitions,
     * grouping keys and an explanation's reasons.
     */
    readablePartitions(): this;
    /**
     * Overrides a table property for this scan, such as `read.split.target-size`.
     *
     * @param {string} name
     * @param {string | number} value
     */
    option(name: string, value: string | number): this;
    /**
     * Makes `planTasks` keep apart tasks that differ in the given partition fields, or else in those
     * that all scanned specs share. It makes `aggregate` answer for each value of those fields, or
     * else for each partition.
     *
     * @param {string[]} fields
     */
    groupByPartition(...fields: string[]): this;
    /**
     * Lets `planFiles` and `planTasks` stop once their files are proven to hold that many rows that
     * match and are not deleted.
     *
     * @param {number | bigint} rows
     */
    minRowsRequested(rows: number | bigint): this;
    /**
     * Adds a function that gets the report of each plan that runs to its end.
     *
     * @param {(report: ScanReport) => void} reporter
     * @returns {this}
     */
    metricsReporter(reporter: (report: ScanReport) => void): this;
    /**
     * Streams one task for each file, in manifest order and then entry order.
     *
     * @param {CallOptions} [options]
     * @returns {AsyncGenerator<Task, void, undefined>}
     */
    planFiles(options?: CallOptions): AsyncGenerator<Task, void, undefined>;
    /**
     * Splits the files, and streams them packed into groups of about the table's
     * `read.split.target-size`.
     *
     * @param {CallOptions} [options]
     * @returns {AsyncGenerator<TaskGroup<Task>, void, undefined>}
     */
    planTasks(options?: CallOptions): AsyncGenerator<TaskGroup<Task>, void, undefined>;
    /**
     * Answers aggregates for the rows that match the scan's filter, from metadata alone. It streams an
     * answer for each aggregate in order, and does so for each group if there are any.
     *
     * @param {string} aggregates A list such as `count(*), count(id), min(ts), max(ts)`.
     * @param {CallOptions} [options]
     * @returns {AsyncGenerator<Answer, void, undefined>}
     */
    aggregate(aggregates: string, options?: CallOptions): AsyncGenerator<Answer, void, undefined>;
    /**
     * Plans the scan, and says what was pruned and why.
     *
     * @param {CallOptions & { maxSkips?: number }} [options] `maxSkips` bounds the list of manifests
     *   and files ruled out. Default: 100. `Infinity` lists them all.
     * @returns {Promise<Explanation>}
     */
    explain({ maxSkips, ...options }?: CallOptions & {
        maxSkips?: number;
    }): Promise<Explanation>;
    /**
     * Says which rows pass a filter, such as a task's residual, by SQL's rules. It is for a reader that has
     * no query engine.
     *
     * @param {Filter} filter
     * @param {Record<string, unknown>[]} rows Each holds the filter's columns, by the scan's names for them.
     *   A value is null, an object for a struct, or what the builders in `filters` take.
     * @param {CallOptions} [options]
     * @returns {Promise<boolean[]>}
     */
    matchRows(filter: Filter, rows: Record<string, unknown>[], options?: CallOptions): Promise<boolean[]>;
    /**
     * Checks the scan without planning it.
     *
     * @param {CallOptions} [options]
     * @returns {Promise<ResolvedScan>}
     */
    resolve(options?: CallOptions): Promise<ResolvedScan>;
    /**
     * Returns the scan's projection.
     *
     * @param {CallOptions} [options]
     */
    schema(options?: CallOptions): Promise<Schema>;
}
