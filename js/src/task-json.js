/** @import { ChangelogScanTask, ContentFile, ScanTask } from "./model.js" */
import { RawJSON, stringify } from "./json.js";

/**
 * Returns a task as `iceplan plan --format jsonl` prints it, with the REST catalog's keys.
 * `JSON.stringify` cannot, because of the bigints.
 *
 * @param {ScanTask | ChangelogScanTask} task
 */
export function stringifyTask(task) {
  const files =
    task.file.content === "data"
      ? { "data-file": contentFile(task.file), "delete-files": task.deletes.map(contentFile) }
      : { "delete-file": contentFile(task.file) };
  const change = "operation" in task && {
    "added-delete-files": task.addedDeletes?.length ? task.addedDeletes.map(contentFile) : undefined,
    operation: task.operation,
    "change-ordinal": task.changeOrdinal,
    "commit-snapshot-id": task.commitSnapshotId,
  };
  const { start, length, residual } = task;
  const residuals = { "residual-filter": new RawJSON(residual.json), "residual-sql": residual.sql || undefined };
  return stringify({ ...files, ...change, start, length, ...residuals });
}

/** @param {ContentFile} file */
function contentFile(file) {
  return {
    "spec-id": file.specId,
    content: file.content,
    "file-path": file.path,
    "file-format": file.format,
    partition: file.partition,
    "file-size-in-bytes": file.fileSizeInBytes,
    "record-count": file.recordCount,
    "column-sizes": fieldMap(file.stats?.columnSizes),
    "value-counts": fieldMap(file.stats?.valueCounts),
    "null-value-counts": fieldMap(file.stats?.nullValueCounts),
    "nan-value-counts": fieldMap(file.stats?.nanValueCounts),
    "lower-bounds": fieldMap(file.stats?.lowerBounds),
    "upper-bounds": fieldMap(file.stats?.upperBounds),
    "key-metadata": file.keyMetadata,
    "split-offsets": file.splitOffsets,
    "equality-ids": file.equalityFieldIds,
    "sort-order-id": file.sortOrderId,
    "first-row-id": file.firstRowId,
    "referenced-data-file": file.referencedDataFile,
    "content-offset": file.contentOffset,
    "content-size-in-bytes": file.contentSizeInBytes,
  };
}

/** @param {Map<number, unknown> | null | undefined} map */
function fieldMap(map) {
  return map && { keys: [...map.keys()], values: [...map.values()] };
}
