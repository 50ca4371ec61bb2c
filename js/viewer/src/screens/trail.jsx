/** @import { ScreenProps } from "./index.js" */
import { linkTo, linkToFiles } from "../address.js";
import { baseName } from "../format.js";

/**
 * The way down from the snapshot to here, and so the way back.
 *
 * @param {ScreenProps & { here: "Manifests" | "Files" }} props
 */
export function Trail({ snapshot, address, here }) {
  if (!snapshot) return null;
  const { manifest, partition } = here === "Files" ? address : { manifest: "", partition: "" };
  const commit = String(snapshot.snapshotId);
  return (
    <div class="row">
      <p class="links trail">
        <a href={linkTo({ ...address, screen: "snapshots", commit })}>Snapshot {commit}</a>
        {manifest && <a href={linkTo({ ...address, screen: "manifests" })}>Manifest {baseName(manifest)}</a>}
        {partition && <a href={linkTo({ ...address, screen: "partitions" })}>Partition {partition}</a>}
        <span>{here}</span>
      </p>
      {(manifest || partition) && (
        <a class="push" href={linkToFiles(address, {})}>
          Show all files
        </a>
      )}
    </div>
  );
}
