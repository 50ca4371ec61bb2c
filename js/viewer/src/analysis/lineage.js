/** @import { Snapshot } from "iceplan" */

/**
 * A row of the commit graph. Lines are lanes, numbered from 0 for main.
 *
 * @typedef {object} GraphRow
 * @property {Snapshot} snapshot
 * @property {number} lane
 * @property {number[]} children The lanes that come down to this snapshot.
 * @property {number[]} passing The lanes that go by it.
 * @property {boolean} hasParent
 */

/**
 * Lays snapshots out as a graph, newest first.
 *
 * @param {Snapshot[]} snapshots In the order of the metadata file.
 * @param {bigint | undefined} current
 * @returns {GraphRow[]}
 */
export function layOut(snapshots, current) {
  const newestFirst = snapshots
    .toReversed()
    .sort((a, b) => Number(b.sequenceNumber - a.sequenceNumber) || b.timestampMs - a.timestampMs);
  const remaining = new Set(snapshots.map(({ snapshotId }) => snapshotId));
  /** @type {(bigint | null)[]} The snapshot that each lane leads down to. */
  const lanes = [null];
  return newestFirst.map((snapshot) => {
    const { snapshotId, parentSnapshotId } = snapshot;
    const children = lanes.flatMap((next, lane) => (next === snapshotId ? lane : []));
    const passing = lanes.flatMap((next, lane) => (next !== null && next !== snapshotId ? lane : []));
    // Lane 0 is kept for main until its head is reached.
    const free = lanes.indexOf(null, current !== undefined && remaining.has(current) ? 1 : 0);
    const lane = snapshotId === current ? 0 : (children[0] ?? (free < 0 ? lanes.length : free));
    remaining.delete(snapshotId);
    const hasParent = parentSnapshotId !== null && remaining.has(parentSnapshotId);
    for (const child of children) lanes[child] = null;
    lanes[lane] = hasParent ? parentSnapshotId : null;
    return { snapshot, lane, children, passing, hasParent };
  });
}
