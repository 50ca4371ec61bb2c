// Prints the rows of a local Iceberg table as CSV: node read.js TABLE [FILTER]
//
// iceplan says which files to read, with which deletes and which residual. hyparquet reads them.

/** @import { SchemaTree } from "hyparquet" */
/** @import { ContentFile, Field, ScanTask, Table } from "iceplan" */
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import { stringify } from "csv-stringify";
import { asyncBufferFromFile, parquetMetadataAsync, parquetReadObjects, parquetSchema } from "hyparquet";
import { compressors } from "hyparquet-compressors";
import { collect, openTable } from "iceplan";
import roaring from "roaring-wasm";

/** @typedef {any} Value A value in Iceberg's JSON form, as iceplan gives and takes it. */
/** @typedef {(field: Field) => Value} Row */

/**
 * Returns a file's local path. A table that was copied still records its old place.
 *
 * @param {Table} table
 * @param {string} recorded
 */
function locate(table, recorded) {
  const root = dirname(dirname(table.metadataLocation));
  const path = recorded.startsWith(`${table.location}/`) ? root + recorded.slice(table.location.length) : recorded;
  return path.replace(/^file:/, "");
}

/**
 * Reads a Parquet file. Its columns are found by field id, since their names may have changed.
 *
 * @param {Table} table
 * @param {ContentFile} contentFile
 * @returns {Promise<Row[]>}
 */
async function readParquet(table, { content, path, format, specId, partition }) {
  if (format !== "parquet") throw new Error(`${path} is ${format}, and this program reads only Parquet`);
  const file = await asyncBufferFromFile(locate(table, path));
  const metadata = await parquetMetadataAsync(file);
  // By default, hyparquet rounds decimals to doubles and timestamps to milliseconds.
  for (const element of metadata.schema) if (element.converted_type === "DECIMAL") delete element.converted_type;
  const parsers = {
    dateFromDays: (/** @type {number} */ days) => BigInt(days) * 86_400_000_000_000n,
    timestampFromMilliseconds: (/** @type {bigint} */ millis) => millis * 1_000_000n,
    timestampFromMicroseconds: (/** @type {bigint} */ micros) => micros * 1000n,
    timestampFromNanoseconds: (/** @type {bigint} */ nanos) => nanos,
  };
  const records = await parquetReadObjects({ file, metadata, compressors, parsers, utf8: false });
  const root = parquetSchema(metadata);
  // A file without ids gets them from the table's name mapping, or else by position.
  const byPosition = root.children.map(({ element }, i) => ({ "field-id": i + 1, names: [element.name] }));
  const mapping = JSON.parse(table.properties["schema.name-mapping.default"] ?? "null") ?? byPosition;
  addIds(
    root,
    content === "position-deletes" ? [FILE_PATH, POS].map((it) => ({ "field-id": it.id, names: [it.name] })) : mapping,
  );

  // A file need not store a column whose value its partition gives.
  const spec = table.specs.find((it) => it.specId === specId)?.fields ?? [];
  const constants = new Map(
    spec.flatMap((it, i) => (it.transform === "identity" ? [[it.sourceId, partition[i]]] : [])),
  );
  /** @type {(record: any, parent: SchemaTree, field: Field) => Value} */
  const select = (record, parent, field) => {
    const [stored, node] = find(record, parent, field.id) ?? [];
    if (!node) return constants.has(field.id) ? constants.get(field.id) : defaultOf(field);
    return convert(stored, node, field, select);
  };
  return records.map((record) => (field) => select(record, root, field));
}

/**
 * @param {SchemaTree} parent
 * @param {any[]} mapping
 */
function addIds(parent, mapping) {
  for (const node of parent.children) {
    const mapped = mapping.find((it) => it.names.includes(node.element.name));
    node.element.field_id ??= mapped?.["field-id"];
    // The group that repeats inside a list or a map is no field.
    addIds(node, node.element.repetition_type === "REPEATED" ? mapping : (mapped?.fields ?? []));
  }
}

/**
 * Looks for a field among a record's columns, and inside its structs.
 *
 * @param {any} record
 * @param {SchemaTree} parent
 * @param {number} id
 * @returns {[any, SchemaTree] | undefined}
 */
function find(record, parent, id) {
  for (const node of parent.children) {
    const stored = record?.[node.element.name];
    const found =
      node.element.field_id === id ? /** @type {[any, SchemaTree]} */ ([stored, node]) : find(stored, node, id);
    if (found) return found;
  }
  return undefined;
}

/** @param {Field} field */
function defaultOf({ type, initialDefault }) {
  if (!initialDefault || initialDefault === "null" || type === "struct") return null;
  return type === "long" ? BigInt(initialDefault) : JSON.parse(initialDefault);
}

/**
 * @param {any} stored
 * @param {SchemaTree} node
 * @param {Field} field
 * @param {(record: any, parent: SchemaTree, field: Field) => Value} select
 * @returns {Value}
 */
function convert(stored, node, field, select) {
  if (stored === null || stored === undefined) return null;
  const [type, scale] = [field.type.replace(/[([].*/, ""), Number(field.type.match(/(\d+)\)/)?.[1])];
  /** @type {(value: any, position: number) => Value} */
  const item = (value, position) => {
    const [inner, part] = [node.children[0]?.children[position], field.fields[position]];
    return inner && part ? convert(value, inner, part, select) : value;
  };
  if (type === "struct") return Object.fromEntries(field.fields.map((it) => [it.name, select(stored, node, it)]));
  if (type === "list") return Array.from(stored, (value) => item(value, 0));
  if (type === "map") {
    const key = (/** @type {string} */ text) => item(storedKey(text, field.fields[0]?.type ?? ""), 0);
    return Object.fromEntries(Object.entries(stored).map(([text, value]) => [key(text), item(value, 1)]));
  }
  if (type === "decimal") return decimalText(stored, scale);
  if (type === "date") return timestampText(stored).split("T")[0];
  if (type === "time") return timestampText(stored * 1000n).slice(11, -3);
  if (type.startsWith("timestamp")) {
    const text = timestampText(stored);
    return (type.endsWith("_ns") ? text : text.slice(0, -3)) + (type.includes("tz") ? "+00:00" : "");
  }
  if (stored instanceof Uint8Array) return type === "string" ? Buffer.from(stored).toString() : hex(stored);
  return type === "long" ? BigInt(stored) : stored;
}

/**
 * Undoes hyparquet's turning of a map's keys into text.
 *
 * @param {string} text
 * @param {string} type
 */
function storedKey(text, type) {
  const isBytes = /^(binary|fixed)/.test(type) || (type.startsWith("decimal") && text.includes(","));
  if (isBytes) return Uint8Array.from(text ? text.split(",") : [], Number);
  return /^(date|time|decimal)/.test(type) ? BigInt(text) : text;
}

const hex = (/** @type {Uint8Array} */ bytes) => Buffer.from(bytes).toString("hex").toUpperCase();

/**
 * @param {Uint8Array | number | bigint} stored
 * @param {number} scale
 */
function decimalText(stored, scale) {
  const n =
    stored instanceof Uint8Array ? BigInt.asIntN(8 * stored.length, BigInt(`0x${hex(stored)}`)) : BigInt(stored);
  const digits = String(n < 0n ? -n : n).padStart(scale + 1, "0");
  return (n < 0n ? "-" : "") + (scale ? `${digits.slice(0, -scale)}.${digits.slice(-scale)}` : digits);
}

/** @param {bigint} nanos Since 1970. */
function timestampText(nanos) {
  const rest = ((nanos % 1_000_000n) + 1_000_000n) % 1_000_000n;
  return new Date(Number((nanos - rest) / 1_000_000n)).toISOString().slice(0, -1) + String(rest).padStart(6, "0");
}

/**
 * Returns the positions in a deletion vector.
 *
 * @param {Table} table
 * @param {ContentFile} vector
 */
async function readVector(table, { path, contentOffset, contentSizeInBytes }) {
  const [file, start] = [await asyncBufferFromFile(locate(table, path)), contentOffset ?? 0];
  const bytes = Buffer.from(await file.slice(start, start + (contentSizeInBytes ?? 0)));
  // After a length and magic bytes come the number of 32-bit bitmaps, and the first one's key.
  if (bytes.readBigUInt64LE(8) === 0n) return new Set();
  if (bytes.readUInt32LE(16) !== 0) throw new Error(`${path} is for a file of over 2^32 rows`);
  const bitmap = roaring.RoaringBitmap32.deserialize(bytes.subarray(20, -4), "portable");
  const positions = new Set(bitmap.toArray());
  bitmap.dispose();
  return positions;
}

/**
 * Returns a test of whether a delete file takes a row of a data file.
 *
 * @param {Table} table
 * @param {ContentFile} deletes
 * @param {ContentFile} data
 * @returns {Promise<(row: Row, position: number) => boolean>}
 */
async function readDeletes(table, deletes, data) {
  if (deletes.content === "equality-deletes") {
    // It may compare a column that was dropped since.
    const newestFirst = table.schemas.toSorted((a, b) => b.schemaId - a.schemaId).flatMap((it) => walk(it.fields));
    const fields = (deletes.equalityFieldIds ?? []).flatMap((id) => newestFirst.find((it) => it.id === id) ?? []);
    const keyOf = (/** @type {Row} */ row) => json(fields.map(row));
    const keys = new Set((await readParquet(table, deletes)).map(keyOf));
    return (row) => keys.has(keyOf(row));
  }
  const positions = deletes.format === "puffin" ? await readVector(table, deletes) : new Set();
  for (const row of deletes.format === "puffin" ? [] : await readParquet(table, deletes)) {
    if (row(FILE_PATH) === data.path) positions.add(Number(row(POS)));
  }
  return (_, position) => positions.has(position);
}

const FILE_PATH = /** @type {Field} */ ({ id: 2147483546, name: "file_path", type: "string" });
const POS = /** @type {Field} */ ({ id: 2147483545, name: "pos", type: "long" });

/** @type {(fields: Field[]) => Field[]} */
const walk = (fields) => fields.flatMap((field) => [field, ...walk(field.fields)]);

const numberText = (/** @type {number} */ n) => (Object.is(n, -0) ? "-0" : String(n));

/** JSON has no bigint, NaN or infinity, so those are written as text. @param {Value} value */
const json = (value) =>
  JSON.stringify(value, (_, it) =>
    typeof it === "bigint" || (typeof it === "number" && !Number.isFinite(it)) ? String(it) : it,
  );

/**
 * @param {Table} table
 * @param {Field[]} fields
 * @param {ScanTask} task
 */
async function liveRows(table, fields, { file, deletes }) {
  const tests = await Promise.all(deletes.map((it) => readDeletes(table, it, file)));
  const live = (await readParquet(table, file)).filter((row, position) => !tests.some((takes) => takes(row, position)));
  return live.map((row) => Object.fromEntries(fields.map((field) => [field.name, row(field)])));
}

/**
 * @param {string} location
 * @param {string} filter
 */
async function* lines(location, filter) {
  const table = await openTable(location);
  // The filter is the user's own. Of the terms that cannot prune, matchRows judges LIKE and ILIKE.
  const scan = table.newScan().filter(filter).option("iceplan.opaque-terms", "true").includeSql();
  const { fields } = await scan.schema();
  await scan.matchRows(filter, []); // It refuses any other before a line is printed.
  // A plan is whole only once it ends, so nothing is printed before then.
  const tasks = await collect(scan.planFiles());
  yield fields.map((field) => field.name);
  for (const task of tasks) {
    const rows = await liveRows(table, fields, task);
    for (let start = 0; start < rows.length; start += 10_000) {
      const batch = rows.slice(start, start + 10_000);
      const matches = task.residual.isAlwaysTrue ? null : await scan.matchRows(task.residual, batch);
      yield* batch.filter((_, i) => matches?.[i] ?? true).map((row) => fields.map((field) => row[field.name]));
    }
  }
}

const [location, filter = "true", ...others] = process.argv.slice(2);
try {
  if (!location || others.length > 0) throw new Error("usage: read.js TABLE [FILTER]");
  // An empty string is quoted, which tells it from a null.
  const csv = stringify({ quoted_match: /^$/, cast: { boolean: String, number: numberText, object: json } });
  await pipeline(lines(location, filter), csv, process.stdout);
} catch (error) {
  if (/** @type {NodeJS.ErrnoException} */ (error).code === "EPIPE") process.exit(); // As after `head`.
  console.error(`read.js: ${error instanceof Error ? error.message : error}`);
  process.exitCode = 1;
}
