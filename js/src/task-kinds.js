// The Go host's names for tasks. Here every task has `deletes`, so most kinds share one shape.

/** @import { ChangelogScanTask, ContentFile, ScanTask, TaskGroup } from "./model.js" */

/**
 * A range of a file, which every kind of task has.
 *
 * @typedef {Omit<ScanTask, "deletes">} ContentScanTask
 */

/**
 * Reads a data file, less the rows that its `deletes` take.
 *
 * @typedef {ScanTask} FileScanTask
 */

/**
 * Reads a position delete file or a deletion vector. Its `deletes` are empty.
 *
 * @typedef {ScanTask} PositionDeletesScanTask
 */

/**
 * A group of a table scan.
 *
 * @typedef {TaskGroup<FileScanTask>} CombinedScanTask
 */

/**
 * What happened to the rows of a changelog's task.
 *
 * @typedef {ChangelogScanTask["operation"]} ChangelogOperation
 */

/**
 * What a file holds.
 *
 * @typedef {ContentFile["content"]} FileContent
 */

export {};
