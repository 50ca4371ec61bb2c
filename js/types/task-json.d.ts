import type { ChangelogScanTask, ScanTask } from "./model.js";
/**
 * Returns a task as `iceplan plan --format jsonl` prints it, with the REST catalog's keys.
 * `JSON.stringify` cannot, because of the bigints.
 *
 * @param {ScanTask | ChangelogScanTask} task
 */
export declare function stringifyTask(task: ScanTask | ChangelogScanTask): string;
