// What the page shows is kept after the # of its address, which no server sees. Nothing secret is.

import { useEffect, useState } from "preact/hooks";

/**
 * Where a table is. An empty `table` is the sample.
 *
 * @typedef {{ table: string, catalog: string, warehouse: string, endpoint: string, region: string }} Source
 */

/** @typedef {Source & { screen: string, snapshot: string, filter: string, search: string, order: string }} Address */
/** @typedef {(change: Partial<Address>, mode?: "push" | "replace") => void} Navigate */

/** @type {Source} */
export const SAMPLE = { table: "", catalog: "", warehouse: "", endpoint: "", region: "" };

export const SAMPLE_FILTERS = [
  "ts >= '2024-01-18' AND region = 'eu' AND latency_ms > 3000",
  "ts BETWEEN '2024-01-15 09:00' AND '2024-01-15 10:00'",
  "region IN ('eu', 'us')",
  "id = 1500000000",
  "device IS NULL",
];

/** @type {Address} */
const BLANK = { screen: "", ...SAMPLE, snapshot: "", filter: "", search: "", order: "" };

/**
 * @param {Address} address
 * @returns {Source}
 */
export function sourceOf({ table, catalog, warehouse, endpoint, region }) {
  return { table, catalog, warehouse, endpoint, region };
}

/** @param {Address} address */
export function linkTo(address) {
  return `#${new URLSearchParams(Object.entries(address).filter(([, value]) => value))}`;
}

/** @returns {Address} */
function read() {
  if (!location.hash) return { ...BLANK, screen: "query", filter: SAMPLE_FILTERS[0] ?? "" };
  const given = new URLSearchParams(location.hash.slice(1));
  const pairs = Object.keys(BLANK).map((key) => [key, given.get(key) ?? ""]);
  return Object.fromEntries(pairs);
}

/** @returns {[Address, Navigate]} */
export function useAddress() {
  const [address, setAddress] = useState(read);
  useEffect(() => {
    const update = () => setAddress(read());
    addEventListener("hashchange", update);
    return () => removeEventListener("hashchange", update);
  }, []);

  /** @type {Navigate} */
  const navigate = (change, mode = "push") => {
    const next = { ...read(), ...change };
    history[mode === "push" ? "pushState" : "replaceState"](null, "", linkTo(next));
    setAddress(next);
  };
  return [address, navigate];
}
