/** @import { CallOptions } from "./contracts.js" */
/** @import { ScanTask } from "./model.js" */
import { asOfTime, idOrTag, snapshotId } from "./encode.js";
import { Scan } from "./scan.js";

/** Plans one snapshot. The default is the current one, and the choices do not combine. */
export class BatchScan extends Scan {
  /**
   * Reads a snapshot, under the schema that it was written with.
   *
   * @param {bigint} id
   */
  useSnapshot(id) {
    return this.refine({ op: "use-snapshot", id: snapshotId(id) });
  }

  /**
   * Reads a branch under the current schema, or a tag under its snapshot's.
   *
   * @param {string} name
   */
  useRef(name) {
    return this.refine({ op: "use-ref", name });
  }

  /**
   * Reads the snapshot that was current at a time.
   *
   * @param {Date | number | string} time A number is milliseconds since 1970. Text is a date or a
   *   timestamp, in UTC unless it has an offset.
   */
  asOfTime(time) {
    return this.refine(asOfTime(time));
  }

  /**
   * Returns the snapshot that the scan reads, or null for an empty table.
   *
   * @param {CallOptions} [options]
   */
  async snapshot(options) {
    return (await this.resolve(options)).snapshot;
  }
}

/** Plans the data files of one snapshot. */
export class TableScan extends BatchScan {
  /**
   * Reads the files appended after `from`, up to and including `to`. Both must exist, and an
   * overwrite between them is an error.
   *
   * @deprecated Use `newIncrementalAppendScan`, which skips overwrites.
   * @param {bigint} from
   * @param {bigint} to
   */
  appendsBetween(from, to) {
    return this.refine({ op: "appends-between", id: snapshotId(from), "to-id": snapshotId(to) });
  }

  /**
   * Is `appendsBetween` up to the current snapshot.
   *
   * @deprecated Use `newIncrementalAppendScan`, which skips overwrites.
   * @param {bigint} from
   */
  appendsAfter(from) {
    return this.refine({ op: "appends-after", id: snapshotId(from) });
  }
}

/**
 * Plans a range of snapshots: by default, from the oldest ancestor to the current one. Each end
 * is a snapshot's id or a tag's name.
 *
 * @template {ScanTask} [Task=ScanTask]
 * @extends {Scan<Task>}
 */
export class IncrementalScan extends Scan {
  /**
   * Starts the range with a snapshot.
   *
   * @param {bigint | string} snapshot
   */
  fromSnapshotInclusive(snapshot) {
    return this.refine({ op: "from-snapshot-inclusive", ...idOrTag(snapshot) });
  }

  /**
   * Starts the range after a snapshot, which may have expired.
   *
   * @param {bigint | string} snapshot
   */
  fromSnapshotExclusive(snapshot) {
    return this.refine({ op: "from-snapshot-exclusive", ...idOrTag(snapshot) });
  }

  /**
   * Ends the range with a snapshot.
   *
   * @param {bigint | string} snapshot
   */
  toSnapshot(snapshot) {
    return this.refine({ op: "to-snapshot", ...idOrTag(snapshot) });
  }

  /**
   * Takes the range from a branch other than main.
   *
   * @param {string} name
   */
  useBranch(name) {
    return this.refine({ op: "use-branch", name });
  }

  /**
   * Lets a changelog scan plan ranges with delete files. The reader must then heed each task's
   * `deletes` and `addedDeletes`, and order the tasks by `changeOrdinal` itself.
   */
  rowDeletes() {
    return this.refine({ op: "row-deletes" });
  }
}
