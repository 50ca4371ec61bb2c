/** @import { Cell, PartitionSpec, Value } from "iceplan" */

const UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];
const integers = new Intl.NumberFormat("en");
const compacts = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** What stands for a figure that the table does not record. */
export const UNKNOWN = "–";

/** What a file holds, by its `content`. */
export const CONTENT = ["data", "position deletes", "equality deletes"];

/** @param {Cell | undefined} n */
export function count(n) {
  return typeof n === "number" || typeof n === "bigint" ? integers.format(n) : UNKNOWN;
}

/** @param {number} n */
export function compact(n) {
  return compacts.format(n);
}

/**
 * @param {number} n
 * @param {string} noun
 */
export function plural(n, noun) {
  return `${count(n)} ${noun}${n === 1 ? "" : "s"}`;
}

/** @param {Cell | undefined} size */
export function bytes(size) {
  if (typeof size !== "number" && typeof size !== "bigint") return UNKNOWN;
  let [value, unit] = [Number(size), 0];
  for (; value >= 1024 && unit < UNITS.length - 1; unit++) value /= 1024;
  return `${Number(value.toFixed(value < 100 ? 1 : 0))} ${UNITS[unit]}`;
}

/**
 * Never rounds a part to none or to all.
 *
 * @param {number} part
 * @param {number} whole
 */
export function percent(part, whole) {
  const share = whole > 0 ? (100 * part) / whole : 0;
  if (share > 0 && share < 0.1) return "<0.1%";
  if (share > 99 && share < 100) return ">99%";
  return `${Number(share.toFixed(share < 10 ? 1 : 0))}%`;
}

/**
 * In UTC.
 *
 * @param {number | string | null} when
 */
export function time(when) {
  const date = new Date(when ?? Number.NaN);
  return Number.isNaN(date.getTime()) ? UNKNOWN : date.toISOString().replace("T", " ").slice(0, -5);
}

/**
 * @param {Cell | undefined} cell
 * @returns {string}
 */
export function value(cell) {
  if (cell === null || cell === undefined) return "null";
  if (Array.isArray(cell)) return cell.map(value).join(", ");
  return typeof cell === "object" ? pairs(Object.entries(cell)) : String(cell);
}

/**
 * @param {Value[]} values
 * @param {PartitionSpec | undefined} spec
 */
export function partition(values, spec) {
  const fields = (spec?.fields ?? []).map(
    ({ name, transform }, i) => transform !== "void" && `${name}=${value(values[i])}`,
  );
  return labels(fields.filter(Boolean));
}

/** @param {Cell | undefined} parts A row's `partition_labels`. */
export function labels(parts) {
  return (Array.isArray(parts) && parts.join(" / ")) || "not partitioned";
}

/** @param {string} path */
export function baseName(path) {
  return path.slice(path.lastIndexOf("/") + 1);
}

/**
 * Fits a message in a row: a path that leads it goes to the end, and every path loses its folders.
 *
 * @param {string} message
 */
export function causeFirst(message) {
  const [, path, cause = message] = /^(?:cannot read )?((?:[\w+.-]+:)?\/.*?): (.+)$/s.exec(message) ?? [];
  const short = cause.replace(/(?<=^|\s)(?:file:|s3[an]?:|gs:|abfss?:|wasbs?:|folder:)?\/\S*\/(?=\S)/g, "…/");
  return path ? `${short} (${baseName(path)})` : short;
}

/** @param {[string, Cell][]} entries */
function pairs(entries) {
  return entries.map(([name, v]) => `${name}=${value(v)}`).join(" / ");
}
