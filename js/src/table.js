/** @import { CallOptions } from "./contracts.js" */
/** @import { MetadataTableName } from "./inspection.js" */
/** @import { ChangelogScanTask, HistoryEntry, Manifest, PartitionSpec, Schema, Snapshot } from "./model.js" */
/** @import { Policy } from "./policy.js" */
import { Call } from "./call/call.js";
import { collect } from "./collect.js";
import * as decode from "./decode.js";
import * as encode from "./encode.js";
import { IceplanError } from "./errors.js";
import { checkKeys } from "./failures.js";
import { Inspection } from "./inspection.js";
import { resolvePolicy } from "./policy.js";
import { RewriteManifests } from "./rewrite.js";
import { BatchScan, IncrementalScan, TableScan } from "./scan-kinds.js";
import { openVersion } from "./version.js";

/**
 * An open table, as of its last `refresh`. It keeps its metadata file in memory and holds no
 * instance, so it needs no closing.
 */
export class Table {
  #version;

  /**
   * @internal
   * @param {import("./version.js").Version} version
   */
  constructor(version) {
    this.#version = version;
  }

  /** The name in the catalog, or else one made from the location. @returns {string} */
  get name() {
    return this.#version.source.name;
  }

  /** Empty if a table of format version 1 has none. @returns {string} */
  get uuid() {
    return this.#version.metadata["table-uuid"] ?? "";
  }

  /** The location that the metadata records. A copied table is not there. @returns {string} */
  get location() {
    return this.#version.metadata.location ?? "";
  }

  /** The metadata file that was read. @returns {string} */
  get metadataLocation() {
    return this.#version.source["metadata-location"];
  }

  /** The version of the table format. @returns {1 | 2 | 3} */
  get formatVersion() {
    return this.#version.metadata["format-version"];
  }

  /** The table's properties. */
  get properties() {
    return decode.textMap(this.#version.metadata.properties);
  }

  /** Every schema that the table has kept. */
  get schemas() {
    return decode.list(this.#version.metadata.schemas, decode.schema);
  }

  /** The current schema. */
  get schema() {
    const current = decode.number(this.#version.metadata["current-schema-id"]);
    return /** @type {Schema} */ (this.schemas.find(({ schemaId }) => schemaId === current));
  }

  /** Every partition spec that the table has kept. */
  get specs() {
    return decode.list(this.#version.metadata["partition-specs"], decode.spec);
  }

  /** The default partition spec. */
  get spec() {
    const current = decode.number(this.#version.metadata["default-spec-id"]);
    return /** @type {PartitionSpec} */ (this.specs.find(({ specId }) => specId === current));
  }

  /** The branches and tags, sorted by name. */
  get refs() {
    return decode.list(this.#version.metadata.refs, decode.ref);
  }

  /** The head of main, or null for an empty table. */
  get currentSnapshot() {
    return decode.optionalSnapshot(this.#version.metadata["current-snapshot"]);
  }

  /**
   * Finds the table's current metadata. Scans made earlier keep the version that they started from,
   * and a table opened by a metadata file stays at it.
   *
   * @param {CallOptions} [options]
   */
  async refresh(options = {}) {
    this.#version = await openVersion(this.#version.context, options);
  }

  /**
   * Returns a copy of the table whose calls follow a policy, in place of the runtime's.
   *
   * @param {Policy} policy
   */
  withPolicy(policy) {
    return new Table({ ...this.#version, context: { ...this.#version.context, policy: resolvePolicy(policy) } });
  }

  /**
   * Returns the snapshot with the given id.
   *
   * @param {bigint} id
   * @param {CallOptions} [options]
   * @returns {Promise<Snapshot>}
   */
  async snapshot(id, options = {}) {
    const [snapshot] = await collect(this.#describe("snapshots", encode.snapshotId(id), decode.snapshot, options));
    if (!snapshot) throw new IceplanError("invalid-argument", `${this.name} has no snapshot ${id}`);
    return snapshot;
  }

  /**
   * Streams every retained snapshot, even those that were never current.
   *
   * @param {CallOptions} [options]
   * @returns {AsyncGenerator<Snapshot, void, undefined>}
   */
  snapshots(options = {}) {
    return this.#describe("snapshots", undefined, decode.snapshot, options);
  }

  /**
   * Streams the changes of the current snapshot, oldest first.
   *
   * @param {CallOptions} [options]
   * @returns {AsyncGenerator<HistoryEntry, void, undefined>}
   */
  history(options = {}) {
    return this.#describe("history", undefined, decode.historyEntry, options);
  }

  /**
   * Streams the data and delete manifests of a snapshot.
   *
   * @param {bigint} [snapshotId] Default: the current snapshot. An empty table has no manifests.
   * @param {CallOptions} [options]
   * @returns {AsyncGenerator<Manifest, void, undefined>}
   */
  manifests(snapshotId, options = {}) {
    const { specs } = this.#version;
    const id = snapshotId === undefined ? undefined : encode.snapshotId(snapshotId);
    return this.#describe("manifests", id, (m) => decode.manifest(m, specs), options);
  }

  /** Returns a scan of the whole table. */
  newScan() {
    return new TableScan(this, this.#version, "table");
  }

  /** Returns a scan of the whole table, as Java's `BatchScan` plans it. */
  newBatchScan() {
    return new BatchScan(this, this.#version, "batch");
  }

  /** Returns a scan of the `position_deletes` metadata table: each task's file is a delete file. */
  newPositionDeletesScan() {
    return new BatchScan(this, this.#version, "position-deletes");
  }

  /**
   * Returns a scan of the files that appends added. It skips other operations, and attaches no
   * delete files.
   *
   * @returns {IncrementalScan}
   */
  newIncrementalAppendScan() {
    return new IncrementalScan(this, this.#version, "incremental-append");
  }

  /**
   * Returns a scan of the data files that snapshots added and removed. As in Java, a range with
   * delete files is `unsupported`, unless `rowDeletes` is called.
   *
   * @returns {IncrementalScan<ChangelogScanTask>}
   */
  newIncrementalChangelogScan() {
    return new IncrementalScan(this, this.#version, "incremental-changelog");
  }

  /**
   * Returns a reader of a metadata table. The columns are Java's.
   *
   * @param {MetadataTableName | (string & {})} metadataTable In any case. An unknown name fails when it is read.
   */
  inspect(metadataTable) {
    return new Inspection(this.#version, "inspect", { table: metadataTable });
  }

  /**
   * Returns a reader of what upkeep a snapshot needs: a row for each check, the gravest first.
   *
   * @param {object} [options]
   * @param {number} [options.worst] How many partitions, columns or files each finding names. By default, or at 0, 5.
   */
  health(options = {}) {
    checkKeys("health", options, ["worst"]);
    const worst = encode.rowCount(options.worst ?? 0);
    return new Inspection(this.#version, "health", { worst });
  }

  /**
   * Returns a reader of a snapshot's problems. Damage is a row, and not an error. The last row, of the
   * kind `verdict`, sums up.
   *
   * @param {object} [options]
   * @param {boolean} [options.dataFiles] Also ask whether each data and delete file exists at its recorded
   *   size. One that the policy's `readable` does not cover is reported as not checked.
   * @param {boolean} [options.allSnapshots] Cover every retained snapshot, and not only the chosen one.
   */
  verify(options = {}) {
    checkKeys("verify", options, ["dataFiles", "allSnapshots"]);
    const { dataFiles, allSnapshots } = options;
    return new Inspection(this.#version, "verify", { "data-files": dataFiles, "all-snapshots": allSnapshots });
  }

  /**
   * Returns a reader of what changed between two snapshots: the commits, the schema and specs, and totals
   * of files. An end is a snapshot id, a time, or the text of either or of a branch or a tag.
   *
   * @param {object} [options]
   * @param {bigint | Date | string} [options.from] Default: the parent of `to`.
   * @param {bigint | Date | string} [options.to] Default: the current snapshot.
   * @param {boolean} [options.files] Give a row for each added or removed file, in place of the summary.
   */
  diff(options = {}) {
    checkKeys("diff", options, ["from", "to", "files"]);
    const { from, to, files } = options;
    return new Inspection(this.#version, "diff", { from: encode.endOfDiff(from), to: encode.endOfDiff(to), files });
  }

  /** Returns a rewrite of the manifests of the default spec. */
  rewriteManifests() {
    return new RewriteManifests({ version: () => this.#version, refresh: (options) => this.refresh(options) });
  }

  /**
   * @template T
   * @param {string} what
   * @param {bigint | undefined} snapshotId
   * @param {(item: unknown) => T} decodeItem
   * @param {CallOptions} options
   * @returns {AsyncGenerator<T, void, undefined>}
   */
  #describe(what, snapshotId, decodeItem, options) {
    return Call.stream(this.#version, "describe", options, (call, emit) =>
      call.run({ what, "snapshot-id": snapshotId }, { [what]: (batch) => emit(decode.list(batch, decodeItem)) }),
    );
  }
}
