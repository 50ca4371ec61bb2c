import { toHex } from "./bytes.js";

/** JSON text to be written as it is. */
export class RawJSON {
  /** @param {string} text */
  constructor(text) {
    this.text = text;
  }
}

/**
 * Like `JSON.stringify`, in Iceberg's forms: a bigint is an exact number, bytes are hex, and NaN
 * and the infinities are strings. Members that are undefined are left out, and so by default are nulls.
 *
 * @param {unknown} value
 * @param {{ nulls?: boolean }} [keep]
 * @returns {string}
 */
export function stringify(value, keep = {}) {
  if (value instanceof RawJSON) return value.text;
  if (value instanceof Uint8Array) return `"${toHex(value)}"`;
  // UTC without an offset, and midnight as a bare date, fit dates and both kinds of timestamp.
  if (value instanceof Date) return `"${value.toISOString().replace(/(T00:00:00\.000)?Z$/, "")}"`;
  if (Array.isArray(value)) return `[${value.map((item) => stringify(item, keep)).join(",")}]`;
  if (typeof value === "bigint") return String(value);
  if (typeof value === "number" && !Number.isFinite(value)) return `"${value}"`;
  if (Object.is(value, -0)) return "-0.0";
  if (typeof value !== "object" || value === null) return JSON.stringify(value ?? null);
  const members = Object.entries(value).filter(([, member]) => member !== undefined && (member !== null || keep.nulls));
  return `{${members.map(([key, member]) => `${JSON.stringify(key)}:${stringify(member, keep)}`).join(",")}}`;
}

/**
 * Returns the text of an object that is a member of a valid JSON object, with every digit kept.
 *
 * @param {string} json
 * @param {string} name
 */
export function rawMember(json, name) {
  const key = JSON.stringify(name);
  let depth = 0;
  let previous = "";
  let start = -1;
  for (const { 0: token, index } of json.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\]]/g)) {
    if (token === "{" || token === "[") {
      if (depth++ === 1 && token === "{" && previous === key) start = index;
    } else if ((token === "}" || token === "]") && --depth === 1 && start >= 0) {
      return json.slice(start, index + 1);
    }
    previous = token;
  }
  return undefined;
}
