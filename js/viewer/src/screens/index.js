/** @import { Schema, Snapshot } from "iceplan" */
/** @import { Address, Navigate } from "../address.js" */
/** @import { Client, Output } from "../client.js" */
import { Changes } from "./changes.jsx";
import { Files } from "./files.jsx";
import { Manifests } from "./manifests.jsx";
import { Overview } from "./overview.jsx";
import { Partitions } from "./partitions.jsx";
import { Query } from "./query.jsx";
import { Rewrite } from "./rewrite.jsx";
import { Schemas } from "./schemas.jsx";
import { Snapshots } from "./snapshots.jsx";
import { Verify } from "./verify.jsx";

/**
 * @typedef {object} ScreenProps
 * @property {Client} client
 * @property {Output<"open">} table
 * @property {Snapshot | null} snapshot The one being looked at. Null for an empty table.
 * @property {Schema} schema The one that a scan of it uses.
 * @property {Address} address
 * @property {Navigate} navigate
 */

const OVERVIEW = { name: "overview", title: "Overview", Component: Overview };

export const SCREENS = [
  OVERVIEW,
  { name: "query", title: "Query", Component: Query },
  { name: "snapshots", title: "Snapshots", Component: Snapshots },
  { name: "changes", title: "Changes", Component: Changes },
  { name: "schema", title: "Schema", Component: Schemas },
  { name: "manifests", title: "Manifests", Component: Manifests },
  { name: "files", title: "Files", Component: Files },
  { name: "partitions", title: "Partitions", Component: Partitions },
  { name: "verify", title: "Verify", Component: Verify },
  { name: "rewrite", title: "Rewrite", Component: Rewrite },
];

/** @param {Address} address */
export function screenOf({ screen }) {
  return SCREENS.find(({ name }) => name === screen) ?? OVERVIEW;
}
