import type { CallOptions } from "./contracts.js";
import type { ScanTask } from "./model.js";
import { Scan } from "./scan.js";
/** Plans one snapshot. The default is the current one, and the choices do not combine. */
export declare class BatchScan extends Scan {
    /**
     * Reads a snapshot, under the schema that it was written with.
     *
     * @param {bigint} id
     */
    useSnapshot(id: bigint): this;
    /**
     * Reads a branch under the current schema, or a tag under its snapshot's.
     *
     * @param {string} name
     */
    useRef(name: string): this;
    /**
     * Reads the snapshot that was current at a time.
     *
     * @param {Date | number | string} time A number is milliseconds since 1970. Text is a date or a
     *   timestamp, in UTC unless it has an offset.
     */
    asOfTime(time: Date | number | string): this;
    /**
     * Returns the snapshot that the scan reads, or null for an empty table.
     *
     * @param {CallOptions} [options]
     */
    snapshot(options?: CallOptions): Promise<import("./model.js").Snapshot | null>;
}
/** Plans the data files of one snapshot. */
export declare class TableScan extends BatchScan {
    /**
     * Reads the files appended after `from`, up to and including `to`. Both must exist, and an
     * overwrite between them is an error.
     *
     * @deprecated Use `newIncrementalAppendScan`, which skips overwrites.
     * @param {bigint} from
     * @param {bigint} to
     */
    appendsBetween(from: bigint, to: bigint): this;
    /**
     * Is `appendsBetween` up to the current snapshot.
     *
     * @deprecated Use `newIncrementalAppendScan`, which skips overwrites.
     * @param {bigint} from
     */
    appendsAfter(from: bigint): this;
}
/**
 * Plans a range of snapshots: by default, from the oldest ancestor to the current one. Each end
 * is a snapshot's id or a tag's name.
 *
 * @template {ScanTask} [Task=ScanTask]
 * @extends {Scan<Task>}
 */
export declare class IncrementalScan<Task extends ScanTask = ScanTask> extends Scan<Task> {
    /**
     * Starts the range with a snapshot.
     *
     * @param {bigint | string} snapshot
     */
    fromSnapshotInclusive(snapshot: bigint | string): this;
    /**
     * Starts the range after a snapshot, which may have expired.
     *
     * @param {bigint | string} snapshot
     */
    fromSnapshotExclusive(snapshot: bigint | string): this;
    /**
     * Ends the range with a snapshot.
     *
     * @param {bigint | string} snapshot
     */
    toSnapshot(snapshot: bigint | string): this;
    /**
     * Takes the range from a branch other than main.
     *
     * @param {string} name
     */
    useBranch(name: string): this;
    /**
     * Lets a changelog scan plan ranges with delete files. The reader must then heed each task's
     * `deletes` and `addedDeletes`, and order the tasks by `changeOrdinal` itself.
     */
    rowDeletes(): this;
}
