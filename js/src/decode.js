// From the ABI's messages to the types of model.js. In a message, a missing key means zero.

/** @import { Cell } from "./inspection.js" */
/** @import * as model from "./model.js" */
/** @import { Wire } from "./sandbox/wire.js" */
import { Expression } from "./expression.js";
import { entriesOf } from "./sandbox/wire.js";

/** @param {Wire} n */
export const number = (n) => Number(n ?? 0);
/** @param {Wire} n */
export const optionalNumber = (n) => (n === undefined || n === null ? null : Number(n));
/** @param {Wire} n */
export const optionalBigint = (n) => (n === undefined || n === null ? null : BigInt(n));
/** @param {Wire} n */
const bigint = (n) => BigInt(n ?? 0);

/**
 * @template T
 * @param {Wire} items
 * @param {(item: Wire, index: number) => T} decode
 * @returns {T[]}
 */
export const list = (items, decode) => items?.map(decode) ?? [];

/**
 * @param {Wire} map
 * @returns {Record<string, string>}
 */
export const textMap = (map) => Object.fromEntries(entriesOf(map));

/**
 * Msgpack picks an integer's width by its size, but a `long` must be a bigint however small it is.
 *
 * @param {Wire} v
 * @param {string} [type]
 * @returns {model.Value}
 */
export function value(v, type) {
  if (type === "long" && Number.isInteger(v)) return BigInt(v);
  if (type !== "long" && typeof v === "bigint" && Number.isSafeInteger(Number(v))) return Number(v);
  return v ?? null;
}

/**
 * A row's value, which may be nested.
 *
 * @param {unknown} wire
 * @param {model.Field | undefined} field
 * @returns {Cell}
 */
export function cell(wire, field) {
  if (typeof wire !== "object" || wire === null) return value(wire, field?.type);
  const parts = field?.fields ?? [];
  if (Array.isArray(wire)) return wire.map((item) => cell(item, parts[0]));
  /** @param {string} key */
  const part = (key) => (field?.type === "map" ? parts[1] : parts.find(({ name }) => name === key));
  return Object.fromEntries(entriesOf(wire).map(([key, item]) => [key, cell(item, part(key))]));
}

/** @param {Wire} e */
export const expression = (e) => new Expression(e[0], e[1], e[2] ?? "");

/** @type {(f: Wire) => model.Field} */
export const field = (f) => ({
  id: number(f.id),
  name: f.name ?? "",
  required: Boolean(f.required),
  type: f.type,
  doc: f.doc ?? "",
  initialDefault: f["initial-default"] || null,
  writeDefault: f["write-default"] || null,
  fields: list(f.fields, field),
});

/** @type {(s: Wire) => model.Schema} */
export const schema = (s) => ({
  schemaId: number(s["schema-id"]),
  identifierFieldIds: list(s["identifier-field-ids"], number),
  fields: list(s.fields, field),
});

/** @type {(s: Wire) => model.PartitionSpec} */
export const spec = (s) => ({
  specId: number(s["spec-id"]),
  fields: list(s.fields, (f) => ({
    fieldId: number(f["field-id"]),
    sourceId: number(f["source-id"]),
    name: f.name ?? "",
    transform: f.transform,
    type: f.type ?? "",
  })),
});

/** @type {(s: Wire) => model.Snapshot} */
export const snapshot = (s) => ({
  snapshotId: bigint(s["snapshot-id"]),
  parentSnapshotId: optionalBigint(s["parent-snapshot-id"]),
  sequenceNumber: bigint(s["sequence-number"]),
  timestampMs: number(s["timestamp-ms"]),
  operation: s.operation ?? "",
  summary: textMap(s.summary),
  manifestList: s["manifest-list"] ?? "",
  schemaId: optionalNumber(s["schema-id"]),
  firstRowId: optionalBigint(s["first-row-id"]),
  addedRows: optionalNumber(s["added-rows"]),
});

/** @param {Wire} s */
export const optionalSnapshot = (s) => (s ? snapshot(s) : null);

/** @type {(r: Wire) => model.Ref} */
export const ref = (r) => ({
  name: r.name,
  type: r.type,
  snapshotId: bigint(r["snapshot-id"]),
  minSnapshotsToKeep: optionalNumber(r["min-snapshots-to-keep"]),
  maxSnapshotAgeMs: optionalNumber(r["max-snapshot-age-ms"]),
  maxRefAgeMs: optionalNumber(r["max-ref-age-ms"]),
});

/** @type {(e: Wire) => model.HistoryEntry} */
export const historyEntry = (e) => ({ timestampMs: number(e["timestamp-ms"]), snapshotId: bigint(e["snapshot-id"]) });

/** @type {(m: Wire, specs: Map<number, model.PartitionSpec>) => model.Manifest} */
export const manifest = (m, specs) => ({
  path: m.path ?? "",
  length: number(m.length),
  specId: number(m["spec-id"]),
  content: m.content,
  sequenceNumber: bigint(m["sequence-number"]),
  minSequenceNumber: bigint(m["min-sequence-number"]),
  addedSnapshotId: bigint(m["added-snapshot-id"]),
  addedTimestampMs: optionalNumber(m["added-timestamp-ms"]),
  addedFilesCount: optionalNumber(m["added-files-count"]),
  existingFilesCount: optionalNumber(m["existing-files-count"]),
  deletedFilesCount: optionalNumber(m["deleted-files-count"]),
  addedRowsCount: optionalNumber(m["added-rows-count"]),
  existingRowsCount: optionalNumber(m["existing-rows-count"]),
  deletedRowsCount: optionalNumber(m["deleted-rows-count"]),
  firstRowId: optionalBigint(m["first-row-id"]),
  partitions: list(m.partitions, (p, i) => {
    const type = specs.get(number(m["spec-id"]))?.fields[i]?.type;
    return {
      containsNull: Boolean(p["contains-null"]),
      containsNaN: p["contains-nan"] ?? null,
      lowerBound: value(p["lower-bound"], type),
      upperBound: value(p["upper-bound"], type),
    };
  }),
});

/** @type {(s: Wire) => model.ResolvedScan} */
export const resolvedScan = (s) => ({
  snapshot: optionalSnapshot(s.snapshot),
  schema: schema(s.schema ?? {}),
  filter: expression(s.filter),
  caseSensitive: Boolean(s["case-sensitive"]),
  targetSplitSize: number(s["split-size"]),
  splitLookback: number(s["split-lookback"]),
  splitOpenFileCost: number(s["split-open-file-cost"]),
});

/** @type {(r: Wire, duration: number) => model.ScanReport} */
export const report = (r, duration) => ({
  tableName: r["table-name"] ?? "",
  snapshotId: optionalBigint(r["snapshot-id"]),
  filter: r.filter ?? "",
  schemaId: number(r["schema-id"]),
  projectedFieldIds: list(r["projected-field-ids"], number),
  projectedFieldNames: r["projected-field-names"] ?? [],
  metrics: {
    ...Object.fromEntries(entriesOf(r.metrics).map(([name, count]) => [name, number(count)])),
    "total-planning-duration": duration,
  },
});

/** @type {(s: Wire) => model.Skip} */
export const skip = (s) => ({
  kind: s.kind,
  content: s.content,
  path: s.path ?? "",
  size: number(s.size),
  stage: s.stage,
  reasons: list(s.reasons, (r) => ({ predicate: r.predicate ?? "", evidence: r.evidence ?? "" })),
});

/** @type {(e: Wire, scan: model.ResolvedScan, skips: model.Skip[]) => model.Explanation} */
export const explanation = (e, scan, skips) => ({
  scan,
  stages: list(e.stages, (s) => ({
    name: s.name,
    manifests: number(s.manifests),
    files: optionalNumber(s.files),
    bytes: optionalNumber(s.bytes),
  })),
  notes: list(e.notes, (n) => ({ kind: n.kind, column: n.column ?? "", message: n.message })),
  skips,
  skipsOmitted: number(e["skips-omitted"]),
});

/** @type {(t: Wire) => model.ManifestTotals} */
const totals = (t) => ({ manifests: number(t?.manifests), bytes: number(t?.bytes), opened: optionalNumber(t?.opened) });

/** @type {(r: Wire, specs: Map<number, model.PartitionSpec>) => model.RewriteResult} */
export const rewriteResult = (r, specs) => ({
  rewrittenManifests: list(r["rewritten-manifests"], (m) => manifest(m, specs)),
  addedManifests: list(r["added-manifests"], (m) => manifest(m, specs)),
  keptManifests: list(r["kept-manifests"], (m) => manifest(m, specs)),
  snapshot: optionalSnapshot(r.snapshot),
  metadataLocation: r["metadata-location"] ?? "",
  otherSpecManifests: number(r["other-spec-manifests"]),
  entries: number(r.entries),
  attempts: number(r.attempts),
  before: totals(r.before),
  after: totals(r.after),
  mended: r.mended ?? [],
  branch: r.branch ?? "main",
});
