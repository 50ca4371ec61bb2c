/** @import { Manifest, PartitionSpec } from "iceplan" */
/** @import { ScreenProps } from "./index.js" */
import { useRequest } from "../client.js";

/**
 * Returns the specs that some manifests are of.
 *
 * @param {{ specs: PartitionSpec[] }} table
 * @param {Manifest[]} manifests
 */
export function specsOf({ specs }, manifests) {
  const ids = new Set(manifests.map(({ specId }) => specId));
  return specs.filter(({ specId }) => ids.has(specId));
}

/**
 * Gives the default spec for the current snapshot. Another does not record which was the default, so
 * it gets those of its manifests.
 *
 * @param {ScreenProps} props
 */
export function useSpecs({ client, table, address }) {
  const request = useRequest(client, "manifests", address.snapshot);
  const manifests = request.status === "done" ? (request.value ?? []) : [];
  return { request, inView: address.snapshot ? specsOf(table, manifests) : [table.spec] };
}
