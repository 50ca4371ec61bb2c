// What the page shows is kept after the # of its address, which no server sees. Nothing secret is.

import { useEffect, useState } from "preact/hooks";

/**
 * Where a table is. An empty `table` is the sample.
 *
 * @typedef {{ table: string, catalog: string, warehouse: string, endpoint: string, region: string }} Source
 */

/** @typedef {Source & { screen: string, search: string, order: string } & typeof VIEW} Address `search` and `order` are the warehouse's. */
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

/** What is chosen within one table. Every choice is here, so that a reload or a link shows the same. */
export const VIEW = {
  snapshot: "", // As in choice.js.
  // Query
  filter: "",
  list: "",
  skips: "",
  file: "",
  queryRow: "",
  // Changes
  from: "",
  to: "",
  changes: "",
  changeRow: "",
  // Snapshots, Manifests and Files, on the way down
  commit: "",
  manifest: "",
  partition: "",
  manifestRow: "", // Unlike `manifest`, it does not narrow Files.
  // Files
  fileRow: "",
  fileSearch: "",
  fileWhere: "",
  fileOrder: "",
  bounds: "",
  // Partitions
  partitionRow: "",
  partitionSearch: "",
  partitionWhere: "",
  partitionOrder: "",
  // Verify
  verify: "",
  problemRow: "",
  allSnapshots: "",
  dataFiles: "",
  // Rewrite, and the spec of Manifests
  spec: "",
  sort: "",
  size: "",
};

const UNVERIFIED = { verify: "", problemRow: "" };

/** @type {Address} */
const BLANK = { screen: "", ...SAMPLE, search: "", order: "", ...VIEW };

/**
 * @param {Address} address
 * @returns {Source}
 */
export function sourceOf({ table, catalog, warehouse, endpoint, region }) {
  return { table, catalog, warehouse, endpoint, region };
}

/** @param {Address} address */
export function linkTo(address) {
  // Verification is costly, so coming back to its screen does not ask for it again.
  const kept = address.screen === "verify" ? address : { ...address, ...UNVERIFIED };
  return `#${new URLSearchParams(Object.entries(kept).filter(([, value]) => value))}`;
}

/**
 * Links to Files, narrowed in one way and in no other.
 *
 * @param {Address} address
 * @param {Partial<Pick<Address, "manifest" | "partition" | "fileSearch" | "snapshot">>} narrowing
 */
export function linkToFiles(address, narrowing) {
  return linkTo({
    ...address,
    screen: "files",
    manifest: "",
    partition: "",
    fileSearch: "",
    fileWhere: "",
    fileRow: "",
    ...narrowing,
  });
}

/**
 * @param {Address} address
 * @param {number | "all"} spec
 * @param {string[]} sortBy
 */
export function linkToRewrite(address, spec, sortBy) {
  return linkTo({ ...address, screen: "rewrite", spec: String(spec), sort: joinNames(sortBy) });
}

/**
 * Keeps a list's chosen row in the address. It replaces, so that Back does not walk through every row.
 *
 * @param {{ address: Address, navigate: Navigate }} props
 * @param {keyof typeof VIEW} name
 */
export function rowIn({ address, navigate }, name) {
  return { value: address[name], onChange: (/** @type {string} */ key) => navigate({ [name]: key }, "replace") };
}

/** @param {string[]} names They may hold commas. */
export function joinNames(names) {
  return names.map((name) => name.replaceAll("%", "%25").replaceAll(",", "%2C")).join(",");
}

/** @param {string} text From `joinNames`. */
export function splitNames(text) {
  return text ? text.split(",").map((name) => name.replaceAll("%2C", ",").replaceAll("%25", "%")) : [];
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
    const now = read();
    const sameTable = JSON.stringify(sourceOf(now)) === JSON.stringify(sourceOf({ ...now, ...change }));
    const sameSnapshot = (change.snapshot ?? now.snapshot) === now.snapshot;
    const next = { ...now, ...(sameTable ? {} : VIEW), ...(sameSnapshot ? {} : UNVERIFIED), ...change };
    history[mode === "push" ? "pushState" : "replaceState"](null, "", linkTo(next));
    setAddress(next);
  };
  return [address, navigate];
}
