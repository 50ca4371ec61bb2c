// The plain data that calls return. Snapshot ids, sequence numbers, row ids and `long` values are
// bigint; sizes, counts and times are number; what is not recorded is null.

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
