/**
 * Iceberg's JSON single-value form. A `long` is a bigint. Dates, times, timestamps, decimals and
 * UUIDs are text, and binary is upper-case hex.
 */
export type Value = null | boolean | number | bigint | string;
/**
 * A column, or a part of a nested one.
 */
export type Field = {
    id: number;
    name: string;
    required: boolean;
    /**
     * A primitive's name such as `decimal(9, 2)`, or `struct`, `list` or `map`.
     */
    type: string;
    doc: string;
    /**
     * As JSON text.
     */
    initialDefault: string | null;
    /**
     * As JSON text.
     */
    writeDefault: string | null;
    /**
     * A struct's fields, a list's `element`, or a map's `key` and `value`.
     */
    fields: Field[];
};
/**
 * A table schema, or a projection of one.
 */
export type Schema = {
    schemaId: number;
    identifierFieldIds: number[];
    fields: Field[];
};
/**
 * One transform of a source column.
 */
export type PartitionField = {
    fieldId: number;
    sourceId: number;
    name: string;
    transform: string;
    /**
     * The type of the partition value.
     */
    type: string;
};
/**
 * How rows map to partitions.
 */
export type PartitionSpec = {
    specId: number;
    fields: PartitionField[];
};
/**
 * The state of a table after one commit.
 */
export type Snapshot = {
    snapshotId: bigint;
    parentSnapshotId: bigint | null;
    sequenceNumber: bigint;
    timestampMs: number;
    operation: string;
    summary: Record<string, string>;
    manifestList: string;
    schemaId: number | null;
    firstRowId: bigint | null;
    addedRows: number | null;
};
/**
 * A branch or a tag.
 */
export type Ref = {
    name: string;
    type: "branch" | "tag";
    snapshotId: bigint;
    minSnapshotsToKeep: number | null;
    maxSnapshotAgeMs: number | null;
    maxRefAgeMs: number | null;
};
/**
 * When a snapshot became current.
 */
export type HistoryEntry = {
    timestampMs: number;
    snapshotId: bigint;
};
/**
 * The range of one partition field in a manifest.
 */
export type FieldSummary = {
    containsNull: boolean;
    containsNaN: boolean | null;
    lowerBound: Value;
    upperBound: Value;
};
/**
 * An entry of a manifest list.
 */
export type Manifest = {
    /**
     * Empty for one that a dry run would add.
     */
    path: string;
    length: number;
    specId: number;
    content: "data" | "deletes";
    sequenceNumber: bigint;
    minSequenceNumber: bigint;
    addedSnapshotId: bigint;
    /**
     * Null once that snapshot has expired.
     */
    addedTimestampMs: number | null;
    addedFilesCount: number | null;
    existingFilesCount: number | null;
    deletedFilesCount: number | null;
    addedRowsCount: number | null;
    existingRowsCount: number | null;
    deletedRowsCount: number | null;
    firstRowId: bigint | null;
    /**
     * In spec order.
     */
    partitions: FieldSummary[];
};
/**
 * A file's statistics, by field id. Bounds are in Iceberg's binary single-value form.
 */
export type ColumnStats = {
    columnSizes: Map<number, number> | null;
    valueCounts: Map<number, number> | null;
    nullValueCounts: Map<number, number> | null;
    nanValueCounts: Map<number, number> | null;
    lowerBounds: Map<number, Uint8Array> | null;
    upperBounds: Map<number, Uint8Array> | null;
};
/**
 * A data file or a delete file.
 */
export type ContentFile = {
    content: "data" | "position-deletes" | "equality-deletes";
    /**
     * As recorded.
     */
    path: string;
    /**
     * `parquet`, `orc`, `avro` or `puffin`.
     */
    format: string;
    specId: number;
    /**
     * In spec order.
     */
    partition: Value[];
    recordCount: number;
    fileSizeInBytes: number;
    dataSequenceNumber: bigint | null;
    fileSequenceNumber: bigint | null;
    firstRowId: bigint | null;
    sortOrderId: number | null;
    splitOffsets: number[] | null;
    equalityFieldIds: number[] | null;
    keyMetadata: Uint8Array | null;
    /**
     * The one file that all deletes are for.
     */
    referencedDataFile: string | null;
    /**
     * Where a deletion vector starts in its file.
     */
    contentOffset: number | null;
    contentSizeInBytes: number | null;
    /**
     * Set for a data file only after `includeColumnStats`.
     */
    stats: ColumnStats | null;
};
/**
 * A range of a file to read. Tasks share their residuals and delete files, so do not modify them.
 */
export type ScanTask = {
    /**
     * In a scan of position deletes, the delete file.
     */
    file: ContentFile;
    start: number;
    length: number;
    /**
     * What the reader must still apply.
     */
    residual: import("./expression.js").Expression;
    deletes: ContentFile[];
    /**
     * The length, plus the bytes of the deletes.
     */
    sizeBytes: number;
    estimatedRowsCount: number;
    /**
     * How many files the task opens.
     */
    filesCount: number;
};
/**
 * A data file whose rows a snapshot added or removed. `changeOrdinal` numbers the snapshots of the
 * range, from 0 for the oldest. The rows that `deletes` take are no part of the change. If there are
 * `addedDeletes`, which need `rowDeletes()`, the change is only the rows that they take, and the file stays.
 */
export type ChangelogScanTask = ScanTask & {
    operation: "insert" | "delete";
    changeOrdinal: number;
    commitSnapshotId: bigint;
    addedDeletes?: ContentFile[];
};
/**
 * A unit of work for one reader.
 */
export type TaskGroup<Task extends ScanTask = ScanTask> = {
    /**
     * What the tasks share after `groupByPartition`. An integer in it
     * is a bigint only when a number cannot hold it.
     */
    groupingKey: Value[];
    tasks: Task[];
    sizeBytes: number;
    estimatedRowsCount: number;
    filesCount: number;
};
/**
 * What a scan's refinements come to.
 */
export type ResolvedScan = {
    /**
     * Null for an empty table.
     */
    snapshot: Snapshot | null;
    /**
     * The projection.
     */
    schema: Schema;
    filter: import("./expression.js").Expression;
    caseSensitive: boolean;
    targetSplitSize: number;
    splitLookback: number;
    splitOpenFileCost: number;
};
/**
 * A finished plan, under the names of Java's `ScanReport`.
 */
export type ScanReport = {
    tableName: string;
    snapshotId: bigint | null;
    /**
     * With its literals masked.
     */
    filter: string;
    schemaId: number;
    projectedFieldIds: number[];
    projectedFieldNames: string[];
    /**
     * Under Java's names, such as `result-data-files`.
     * `total-planning-duration` is in milliseconds.
     */
    metrics: Record<string, number>;
};
/**
 * The data that is left after one round of pruning.
 */
export type Stage = {
    name: "snapshot" | "manifests" | "partitions" | "metrics";
    manifests: number;
    files: number | null;
    bytes: number | null;
};
/**
 * Why a predicate pruned less than one might hope.
 */
export type Note = {
    kind: string;
    column: string;
    message: string;
};
/**
 * A predicate, and the statistic that shows that no row meets it.
 */
export type Reason = {
    predicate: string;
    evidence: string;
};
/**
 * A manifest or a file that was ruled out.
 */
export type Skip = {
    kind: "manifest" | "file";
    content: "data" | "deletes";
    path: string;
    size: number;
    stage: Stage["name"];
    reasons: Reason[];
};
/**
 * How a filter narrowed a scan, and why not further.
 */
export type Explanation = {
    scan: ResolvedScan;
    stages: Stage[];
    notes: Note[];
    skips: Skip[];
    skipsOmitted: number;
};
/**
 * A snapshot's manifests, before or after a rewrite.
 */
export type ManifestTotals = {
    manifests: number;
    bytes: number;
    /**
     * How many the rewrite's `filter` opens.
     */
    opened: number | null;
};
/**
 * What a rewrite did, or what a dry run would do.
 */
export type RewriteResult = {
    rewrittenManifests: Manifest[];
    addedManifests: Manifest[];
    keptManifests: Manifest[];
    /**
     * Null when nothing was committed.
     */
    snapshot: Snapshot | null;
    metadataLocation: string;
    /**
     * How many were left alone because of their spec.
     */
    otherSpecManifests: number;
    entries: number;
    attempts: number;
    before: ManifestTotals;
    after: ManifestTotals;
    /**
     * What was put right beside the layout: `counts`, `summaries` and `paths`.
     */
    mended: string[];
    /**
     * The branch that was rewritten.
     */
    branch: string;
};
/**
 * Iceberg's JSON single-value form. A `long` is a bigint. Dates, times, timestamps, decimals and
 * UUIDs are text, and binary is upper-case hex.
 *
 * @typedef {null | boolean | number | bigint | string} Value
 */
/**
 * A column, or a part of a nested one.
 *
 * @typedef {object} Field
 * @property {number} id
 * @property {string} name
 * @property {boolean} required
 * @property {string} type A primitive's name such as `decimal(9, 2)`, or `struct`, `list` or `map`.
 * @property {string} doc
 * @property {string | null} initialDefault As JSON text.
 * @property {string | null} writeDefault As JSON text.
 * @property {Field[]} fields A struct's fields, a list's `element`, or a map's `key` and `value`.
 */
/**
 * A table schema, or a projection of one.
 *
 * @typedef {{ schemaId: number, identifierFieldIds: number[], fields: Field[] }} Schema
 */
/**
 * One transform of a source column.
 *
 * @typedef {object} PartitionField
 * @property {number} fieldId
 * @property {number} sourceId
 * @property {string} name
 * @property {string} transform
 * @property {string} type The type of the partition value.
 */
/**
 * How rows map to partitions.
 *
 * @typedef {{ specId: number, fields: PartitionField[] }} PartitionSpec
 */
/**
 * The state of a table after one commit.
 *
 * @typedef {object} Snapshot
 * @property {bigint} snapshotId
 * @property {bigint | null} parentSnapshotId
 * @property {bigint} sequenceNumber
 * @property {number} timestampMs
 * @property {string} operation
 * @property {Record<string, string>} summary
 * @property {string} manifestList
 * @property {number | null} schemaId
 * @property {bigint | null} firstRowId
 * @property {number | null} addedRows
 */
/**
 * A branch or a tag.
 *
 * @typedef {object} Ref
 * @property {string} name
 * @property {"branch" | "tag"} type
 * @property {bigint} snapshotId
 * @property {number | null} minSnapshotsToKeep
 * @property {number | null} maxSnapshotAgeMs
 * @property {number | null} maxRefAgeMs
 */
/**
 * When a snapshot became current.
 *
 * @typedef {{ timestampMs: number, snapshotId: bigint }} HistoryEntry
 */
/**
 * The range of one partition field in a manifest.
 *
 * @typedef {object} FieldSummary
 * @property {boolean} containsNull
 * @property {boolean | null} containsNaN
 * @property {Value} lowerBound
 * @property {Value} upperBound
 */
/**
 * An entry of a manifest list.
 *
 * @typedef {object} Manifest
 * @property {string} path Empty for one that a dry run would add.
 * @property {number} length
 * @property {number} specId
 * @property {"data" | "deletes"} content
 * @property {bigint} sequenceNumber
 * @property {bigint} minSequenceNumber
 * @property {bigint} addedSnapshotId
 * @property {number | null} addedTimestampMs Null once that snapshot has expired.
 * @property {number | null} addedFilesCount
 * @property {number | null} existingFilesCount
 * @property {number | null} deletedFilesCount
 * @property {number | null} addedRowsCount
 * @property {number | null} existingRowsCount
 * @property {number | null} deletedRowsCount
 * @property {bigint | null} firstRowId
 * @property {FieldSummary[]} partitions In spec order.
 */
/**
 * A file's statistics, by field id. Bounds are in Iceberg's binary single-value form.
 *
 * @typedef {object} ColumnStats
 * @property {Map<number, number> | null} columnSizes
 * @property {Map<number, number> | null} valueCounts
 * @property {Map<number, number> | null} nullValueCounts
 * @property {Map<number, number> | null} nanValueCounts
 * @property {Map<number, Uint8Array> | null} lowerBounds
 * @property {Map<number, Uint8Array> | null} upperBounds
 */
/**
 * A data file or a delete file.
 *
 * @typedef {object} ContentFile
 * @property {"data" | "position-deletes" | "equality-deletes"} content
 * @property {string} path As recorded.
 * @property {string} format `parquet`, `orc`, `avro` or `puffin`.
 * @property {number} specId
 * @property {Value[]} partition In spec order.
 * @property {number} recordCount
 * @property {number} fileSizeInBytes
 * @property {bigint | null} dataSequenceNumber
 * @property {bigint | null} fileSequenceNumber
 * @property {bigint | null} firstRowId
 * @property {number | null} sortOrderId
 * @property {number[] | null} splitOffsets
 * @property {number[] | null} equalityFieldIds
 * @property {Uint8Array | null} keyMetadata
 * @property {string | null} referencedDataFile The one file that all deletes are for.
 * @property {number | null} contentOffset Where a deletion vector starts in its file.
 * @property {number | null} contentSizeInBytes
 * @property {ColumnStats | null} stats Set for a data file only after `includeColumnStats`.
 */
/**
 * A range of a file to read. Tasks share their residuals and delete files, so do not modify them.
 *
 * @typedef {object} ScanTask
 * @property {ContentFile} file In a scan of position deletes, the delete file.
 * @property {number} start
 * @property {number} length
 * @property {import("./expression.js").Expression} residual What the reader must still apply.
 * @property {ContentFile[]} deletes
 * @property {number} sizeBytes The length, plus the bytes of the deletes.
 * @property {number} estimatedRowsCount
 * @property {number} filesCount How many files the task opens.
 */
/**
 * A data file whose rows a snapshot added or removed. `changeOrdinal` numbers the snapshots of the
 * range, from 0 for the oldest. The rows that `deletes` take are no part of the change. If there are
 * `addedDeletes`, which need `rowDeletes()`, the change is only the rows that they take, and the file stays.
 *
 * @typedef {ScanTask & { operation: "insert" | "delete", changeOrdinal: number, commitSnapshotId: bigint, addedDeletes?: ContentFile[] }} ChangelogScanTask
 */
/**
 * A unit of work for one reader.
 *
 * @template {ScanTask} [Task=ScanTask]
 * @typedef {object} TaskGroup
 * @property {Value[]} groupingKey What the tasks share after `groupByPartition`. An integer in it
 *   is a bigint only when a number cannot hold it.
 * @property {Task[]} tasks
 * @property {number} sizeBytes
 * @property {number} estimatedRowsCount
 * @property {number} filesCount
 */
/**
 * What a scan's refinements come to.
 *
 * @typedef {object} ResolvedScan
 * @property {Snapshot | null} snapshot Null for an empty table.
 * @property {Schema} schema The projection.
 * @property {import("./expression.js").Expression} filter
 * @property {boolean} caseSensitive
 * @property {number} targetSplitSize
 * @property {number} splitLookback
 * @property {number} splitOpenFileCost
 */
/**
 * A finished plan, under the names of Java's `ScanReport`.
 *
 * @typedef {object} ScanReport
 * @property {string} tableName
 * @property {bigint | null} snapshotId
 * @property {string} filter With its literals masked.
 * @property {number} schemaId
 * @property {number[]} projectedFieldIds
 * @property {string[]} projectedFieldNames
 * @property {Record<string, number>} metrics Under Java's names, such as `result-data-files`.
 *   `total-planning-duration` is in milliseconds.
 */
/**
 * The data that is left after one round of pruning.
 *
 * @typedef {object} Stage
 * @property {"snapshot" | "manifests" | "partitions" | "metrics"} name
 * @property {number} manifests
 * @property {number | null} files
 * @property {number | null} bytes
 */
/**
 * Why a predicate pruned less than one might hope.
 *
 * @typedef {{ kind: string, column: string, message: string }} Note
 */
/**
 * A predicate, and the statistic that shows that no row meets it.
 *
 * @typedef {{ predicate: string, evidence: string }} Reason
 */
/**
 * A manifest or a file that was ruled out.
 *
 * @typedef {object} Skip
 * @property {"manifest" | "file"} kind
 * @property {"data" | "deletes"} content
 * @property {string} path
 * @property {number} size
 * @property {Stage["name"]} stage
 * @property {Reason[]} reasons
 */
/**
 * How a filter narrowed a scan, and why not further.
 *
 * @typedef {object} Explanation
 * @property {ResolvedScan} scan
 * @property {Stage[]} stages
 * @property {Note[]} notes
 * @property {Skip[]} skips
 * @property {number} skipsOmitted
 */
/**
 * A snapshot's manifests, before or after a rewrite.
 *
 * @typedef {object} ManifestTotals
 * @property {number} manifests
 * @property {number} bytes
 * @property {number | null} opened How many the rewrite's `filter` opens.
 */
/**
 * What a rewrite did, or what a dry run would do.
 *
 * @typedef {object} RewriteResult
 * @property {Manifest[]} rewrittenManifests
 * @property {Manifest[]} addedManifests
 * @property {Manifest[]} keptManifests
 * @property {Snapshot | null} snapshot Null when nothing was committed.
 * @property {string} metadataLocation
 * @property {number} otherSpecManifests How many were left alone because of their spec.
 * @property {number} entries
 * @property {number} attempts
 * @property {ManifestTotals} before
 * @property {ManifestTotals} after
 * @property {string[]} mended What was put right beside the layout: `counts`, `summaries` and `paths`.
 * @property {string} branch The branch that was rewritten.
 */
export {};
