// From the caller's arguments to the ABI's refinements.

/** @import { Filter } from "./filters.js" */
/** @import { Field, Schema } from "./model.js" */
/** @import { Wire } from "./sandbox/wire.js" */
import { IceplanError } from "./errors.js";

/**
 * Refuses an id that was rounded or would wrap, and so could name another snapshot.
 *
 * @param {bigint} id
 */
export function snapshotId(id) {
  if ((typeof id === "bigint" && BigInt.asIntN(64, id) === id) || Number.isSafeInteger(id)) return id;
  throw new IceplanError("invalid-argument", `a snapshot id must be a 64-bit bigint, not the ${typeof id} ${id}`);
}

/** @param {number | bigint} rows */
export function rowCount(rows) {
  if ((typeof rows === "bigint" && BigInt.asIntN(64, rows) === rows) || Number.isSafeInteger(rows)) return rows;
  throw new IceplanError("invalid-argument", `a count must be a 64-bit integer, not the ${typeof rows} ${rows}`);
}

/**
 * One end of a range of snapshots.
 *
 * @param {bigint | string} snapshot An id, or a tag's name.
 */
export function idOrTag(snapshot) {
  return typeof snapshot === "string" ? { name: snapshot } : { id: snapshotId(snapshot) };
}

/** @param {Date | number | string} time */
export function asOfTime(time) {
  if (typeof time === "string") return { op: "as-of-time", value: time };
  if (Number.isSafeInteger(Number(time))) return { op: "as-of-time", id: Number(time) };
  throw new IceplanError("invalid-argument", `${time} is not a Date, text, or milliseconds since 1970`);
}

/** @param {Filter} value */
export function filter(value) {
  if (typeof value === "string") return value;
  // Taken as no filter at all, a mistake would go unseen.
  if (typeof value?.json !== "string")
    throw new IceplanError("invalid-filter", "a filter must be text or an Expression");
  return value.json;
}

/** @param {Schema} value */
export function schema({ schemaId, identifierFieldIds, fields }) {
  return { "schema-id": schemaId, "identifier-field-ids": identifierFieldIds, fields: fields.map(field) };
}

/**
 * @param {Field} value
 * @returns {Wire}
 */
function field({ initialDefault, writeDefault, fields, ...rest }) {
  return { ...rest, "initial-default": initialDefault, "write-default": writeDefault, fields: fields?.map(field) };
}

/** @param {bigint | Date | string | undefined} end */
export function endOfDiff(end) {
  if (end === undefined || typeof end === "string") return end;
  return end instanceof Date ? end.toISOString() : String(snapshotId(end));
}
