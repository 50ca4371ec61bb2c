import type { CallOptions } from "./contracts.js";
import type { MetadataTableName } from "./inspection.js";
import type { ChangelogScanTask, HistoryEntry, Manifest, PartitionSpec, Schema, Snapshot } from "./model.js";
import type { Policy } from "./policy.js";
import { Inspection } from "./inspection.js";
import { RewriteManifests } from "./rewrite.js";
import { BatchScan, IncrementalScan, TableScan } from "./scan-kinds.js";
/**
 * An open table, as of its last `refresh`. It keeps its metadata file in memory and holds no
 * instance, so it needs no closing.
 */
export declare class Table {
    #private;
    /** The name in the catalog, or else one made from the location. @returns {string} */
    get name(): string;
    /** Empty if a table of format version 1 has none. @returns {string} */
    get uuid(): string;
    /** The location that the metadata records. A copied table is not there. @returns {string} */
    get location(): string;
    /** The metadata file that was read. @returns {string} */
    get metadataLocation(): string;
    /** The version of the table format. @returns {1 | 2 | 3} */
    get formatVersion(): 1 | 2 | 3;
    /** The table's properties. */
    get properties(): Record<string, string>;
    /** Every schema that the table has kept. */
    get schemas(): Schema[];
    /** The current schema. */
    get schema(): Schema;
    /** Every partition spec that the table has kept. */
    get specs(): PartitionSpec[];
    /** The default partition spec. */
    get spec(): PartitionSpec;
    /** The branches and tags, sorted by name. */
    get refs(): import("./model.js").Ref[];
    /** The head of main, or null for an empty table. */
    get currentSnapshot(): Snapshot | null;
    /**
     * Finds the table's current metadata. Scans made earlier keep the version that they started from,
     * and a table opened by a metadata file stays at it.
     *
     * @param {CallOptions} [options]
     */
    refresh(options?: CallOptions): Promise<void>;
    /**
     * Returns a copy of the table whose calls follow a policy, in place of the runtime's.
     *
     * @param {Policy} policy
     */
    withPolicy(policy: Policy): Table;
    /**
     * Returns the snapshot with the given id.
     *
     * @param {bigint} id
     * @param {CallOptions} [options]
     * @returns {Promise<Snapshot>}
     */
    snapshot(id: bigint, options?: CallOptions): Promise<Snapshot>;
    /**
     * Streams every retained snapshot, even those that were never current.
     *
     * @param {CallOptions} [options]
     * @returns {AsyncGenerator<Snapshot, void, undefined>}
     */
    snapshots(options?: CallOptions): AsyncGenerator<Snapshot, void, undefined>;
    /**
     * Streams the changes of the current snapshot, oldest first.
     *
     * @param {CallOptions} [options]
     * @returns {AsyncGenerator<HistoryEntry, void, undefined>}
     */
    history(options?: CallOptions): AsyncGenerator<HistoryEntry, void, undefined>;
    /**
     * Streams the data and delete manifests of a snapshot.
     *
     * @param {bigint} [snapshotId] Default: the current snapshot. An empty table has no manifests.
     * @param {CallOptions} [options]
     * @returns {AsyncGenerator<Manifest, void, undefined>}
     */
    manifests(snapshotId?: bigint, options?: CallOptions): AsyncGenerator<Manifest, void, undefined>;
    /** Returns a scan of the whole table. */
    newScan(): TableScan;
    /** Returns a scan of the whole table, as Java's `BatchScan` plans it. */
    newBatchScan(): BatchScan;
    /** Returns a scan of the `position_deletes` metadata table: each task's file is a delete file. */
    newPositionDeletesScan(): BatchScan;
    /**
     * Returns a scan of the files that appends added. It skips other operations, and attaches no
     * delete files.
     *
     * @returns {IncrementalScan}
     */
    newIncrementalAppendScan(): IncrementalScan;
    /**
     * Returns a scan of the data files that snapshots added and removed. As in Java, a range with
     * delete files is `unsupported`, unless `rowDeletes` is called.
     *
     * @returns {IncrementalScan<ChangelogScanTask>}
     */
    newIncrementalChangelogScan(): IncrementalScan<ChangelogScanTask>;
    /**
     * Returns a reader of a metadata table. The columns are Java's.
     *
     * @param {MetadataTableName | (string & {})} metadataTable In any case. An unknown name fails when it is read.
     */
    inspect(metadataTable: MetadataTableName | (string & {})): Inspection;
    /**
     * Returns a reader of what upkeep a snapshot needs: a row for each check, the gravest first.
     *
     * @param {object} [options]
     * @param {number} [options.worst] How many partitions, columns or files each finding names. By default, or at 0, 5.
     */
    health(options?: {
        worst?: number;
    }): Inspection;
    /**
     * Returns a reader of a snapshot's problems. Damage is a row, and not an error. The last row, of the
     * kind `verdict`, sums up.
     *
     * @param {object} [options]
     * @param {boolean} [options.dataFiles] Also ask whether each data and delete file exists at its recorded
     *   size. One that the policy's `readable` does not cover is reported as not checked.
     * @param {boolean} [options.allSnapshots] Cover every retained snapshot, and not only the chosen one.
     */
    verify(options?: {
        dataFiles?: boolean;
        allSnapshots?: boolean;
    }): Inspection;
    /**
     * Returns a reader of what changed between two snapshots: the commits, the schema and specs, and totals
     * of files. An end is a snapshot id, a time, or the text of either or of a branch or a tag.
     *
     * @param {object} [options]
     * @param {bigint | Date | string} [options.from] Default: the parent of `to`.
     * @param {bigint | Date | string} [options.to] Default: the current snapshot.
     * @param {boolean} [options.files] Give a row for each added or removed file, in place of the summary.
     */
    diff(options?: {
        from?: bigint | Date | string;
        to?: bigint | Date | string;
        files?: boolean;
    }): Inspection;
    /** Returns a rewrite of the manifests of the default spec. */
    rewriteManifests(): RewriteManifests;
}
