import { Decoder, Encoder } from "@msgpack/msgpack";

/** @typedef {any} Wire A message, or a part of one, as docs/abi.md describes it. */

// The library refuses the key "__proto__", which a column or a property may well be called. It
// crosses under a name that no UTF-8 spells, and `entriesOf` gives the real one back.
const PROTO = "__proto__";
const PROTO_STAND_IN = "\ud800__proto__";
const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });

const decoder = new Decoder({
  useBigInt64: true,
  keyDecoder: {
    canBeCached: (length) => length === PROTO.length,
    decode(bytes, offset, length) {
      const key = utf8.decode(bytes.subarray(offset, offset + length));
      return key === PROTO ? PROTO_STAND_IN : key;
    },
  },
  mapKeyConverter: String,
});

/**
 * Byte strings in the result are views of `bytes`.
 *
 * @param {Uint8Array} bytes
 * @returns {Wire}
 */
export function decode(bytes) {
  return decoder.decode(bytes);
}

/**
 * The pairs of a decoded map whose keys come from a table.
 *
 * @param {Wire} map
 * @returns {[string, Wire][]}
 */
export function entriesOf(map) {
  return Object.entries(map ?? {}).map(([key, v]) => [key === PROTO_STAND_IN ? PROTO : key, v]);
}

/**
 * Returns an encoder that reuses one buffer, so each result lasts until its next call.
 *
 * @returns {(message: Wire) => Uint8Array}
 */
export function newEncoder() {
  const encoder = new Encoder({ useBigInt64: true, ignoreUndefined: true, maxDepth: 2000 });
  return (message) => encoder.encodeSharedRef(widen(message));
}

/**
 * The library would send a number beyond 32 bits as a float, which the ABI forbids.
 *
 * @param {Wire} value
 * @returns {Wire}
 */
function widen(value) {
  if (typeof value === "number") return Number.isInteger(value) && value !== (value | 0) ? BigInt(value) : value;
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return value;
  if (Array.isArray(value)) return value.map(widen);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, widen(item)]));
}
