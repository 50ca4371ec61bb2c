import type { ChangelogScanTask, ContentFile, ScanTask, TaskGroup } from "./model.js";
/**
 * A range of a file, which every kind of task has.
 */
export type ContentScanTask = Omit<ScanTask, "deletes">;
/**
 * Reads a data file, less the rows that its `deletes` take.
 */
export type FileScanTask = ScanTask;
/**
 * Reads a position delete file or a deletion vector. Its `deletes` are empty.
 */
export type PositionDeletesScanTask = ScanTask;
/**
 * A group of a table scan.
 */
export type CombinedScanTask = TaskGroup<FileScanTask>;
/**
 * What happened to the rows of a changelog's task.
 */
export type ChangelogOperation = ChangelogScanTask["operation"];
/**
 * What a file holds.
 */
export type FileContent = ContentFile["content"];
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
