/** @import { Expression } from "./expression.js" */
/** @import { ColumnStats, ContentFile, PartitionSpec, ScanTask, TaskGroup } from "./model.js" */
/** @import { Wire } from "./sandbox/wire.js" */
import { expression, list, number, optionalBigint, optionalNumber, value } from "./decode.js";

const CONTENT = /** @type {const} */ (["data", "position-deletes", "equality-deletes"]);

/** Decodes the batches of one plan, whose tasks refer to delete files and residuals by index. */
export class TaskDecoder {
  #specs;
  /** @type {ContentFile[]} */
  #deletes = [];
  /** @type {Expression[]} */
  #residuals = [];

  /** @param {Map<number, PartitionSpec>} specs */
  constructor(specs) {
    this.#specs = specs;
  }

  /** @param {Wire[]} files */
  addDeleteFiles(files) {
    for (const file of files) this.#deletes.push(this.#file(file));
  }

  /** @param {Wire} batch */
  tasks(batch) {
    return list(this.#open(batch), (task) => this.#task(task));
  }

  /**
   * @param {Wire} batch
   * @returns {TaskGroup[]}
   */
  groups(batch) {
    return list(this.#open(batch), ([key, size, rows, files, tasks]) => ({
      groupingKey: list(key, (v) => value(v)),
      tasks: list(tasks, (task) => this.#task(task)),
      sizeBytes: number(size),
      estimatedRowsCount: number(rows),
      filesCount: number(files),
    }));
  }

  /** @param {Wire} batch */
  #open([firstResidual, residuals, items]) {
    this.#residuals.length = firstResidual;
    for (const residual of residuals ?? []) this.#residuals.push(expression(residual));
    return items;
  }

  /**
   * @param {Wire} wire
   * @returns {ScanTask}
   */
  #task([file, start, length, residual, deletes, size, rows, change]) {
    const task = {
      file: this.#file(file),
      start: number(start),
      length: number(length),
      residual: /** @type {Expression} */ (this.#residuals[residual]),
      deletes: this.#deleteFiles(deletes),
      sizeBytes: number(size),
      estimatedRowsCount: number(rows),
      filesCount: 1 + (deletes?.length ?? 0),
    };
    if (!change) return task;
    const [operation, changeOrdinal, commit, added] = change;
    const addedDeletes = this.#deleteFiles(added);
    task.filesCount += addedDeletes.length;
    return Object.assign(task, { operation, changeOrdinal, commitSnapshotId: BigInt(commit), addedDeletes });
  }

  /** @param {Wire} indexes */
  #deleteFiles(indexes) {
    return list(indexes, (index) => /** @type {ContentFile} */ (this.#deletes[index]));
  }

  /**
   * @param {Wire} f
   * @returns {ContentFile}
   */
  #file(f) {
    const fields = this.#specs.get(f[3])?.fields;
    return {
      content: CONTENT[/** @type {0 | 1 | 2} */ (f[0])],
      path: f[1],
      format: f[2],
      specId: f[3],
      partition: list(f[4], (v, i) => value(v, fields?.[i]?.type)),
      recordCount: number(f[5]),
      fileSizeInBytes: number(f[6]),
      dataSequenceNumber: optionalBigint(f[7]),
      fileSequenceNumber: optionalBigint(f[8]),
      firstRowId: optionalBigint(f[9]),
      sortOrderId: optionalNumber(f[10]),
      splitOffsets: f[11]?.map(number) ?? null,
      equalityFieldIds: f[12] ?? null,
      keyMetadata: f[13] ?? null,
      referencedDataFile: f[14] || null,
      contentOffset: optionalNumber(f[15]),
      contentSizeInBytes: optionalNumber(f[16]),
      stats: f[17] ? stats(f[17]) : null,
    };
  }
}

/**
 * @param {Wire} wire
 * @returns {ColumnStats}
 */
function stats([sizes, values, nulls, nans, lower, upper]) {
  const bytes = (/** @type {Uint8Array} */ bound) => bound;
  return {
    columnSizes: byFieldId(sizes, number),
    valueCounts: byFieldId(values, number),
    nullValueCounts: byFieldId(nulls, number),
    nanValueCounts: byFieldId(nans, number),
    lowerBounds: byFieldId(lower, bytes),
    upperBounds: byFieldId(upper, bytes),
  };
}

/**
 * @template T
 * @param {Wire} map
 * @param {(item: Wire) => T} decode
 */
function byFieldId(map, decode) {
  return map ? new Map(Object.entries(map).map(([id, item]) => [Number(id), decode(item)])) : null;
}
