/** @import { Snapshot } from "iceplan" */
/** @import { GraphRow } from "../analysis/lineage.js" */
/** @import { Column } from "../ui/grid.jsx" */
/** @import { ScreenProps } from "./index.js" */
import { useMemo } from "preact/hooks";
import { linkTo, linkToFiles, rowIn } from "../address.js";
import { layOut } from "../analysis/lineage.js";
import { bytes, count, plural, time, UNKNOWN } from "../format.js";
import { Grid } from "../ui/grid.jsx";
import { Badge, Facts } from "../ui/parts.jsx";
import { Empty } from "../ui/status.jsx";

const LANE_WIDTH = 14;
const MOST_LANES = 8;

/** @param {ScreenProps} props */
export function Snapshots({ table, snapshot: viewed, address, navigate }) {
  const current = table.currentSnapshot?.snapshotId;
  const rows = useMemo(() => layOut(table.snapshots, current), [table]);
  if (rows.length === 0) return <Empty>The table has no snapshots.</Empty>;
  const lanes = Math.min(MOST_LANES, 1 + rows.reduce((most, { lane }) => Math.max(most, lane), 0));

  /** @param {Snapshot} snapshot */
  const choiceOf = ({ snapshotId }) => {
    if (snapshotId === viewed?.snapshotId) return address.snapshot;
    return snapshotId === current ? "" : String(snapshotId);
  };
  /** @param {GraphRow} row */
  const isViewed = ({ snapshot }) => snapshot.snapshotId === viewed?.snapshotId;
  /** @param {GraphRow} row */
  const refsOf = ({ snapshot }) =>
    table.refs
      .filter(({ snapshotId }) => snapshotId === snapshot.snapshotId)
      .map(({ name, type }) => (
        <Badge key={name} tone={type}>
          {name}
        </Badge>
      ));

  /** @type {Column<GraphRow>[]} */
  const columns = [
    {
      title: "",
      width: 20 + lanes * LANE_WIDTH,
      kind: "chart",
      cell: (row) => <Graph {...row} viewed={isViewed(row)} />,
    },
    {
      title: "Committed (UTC)",
      width: 165,
      wraps: true,
      onPhone: { title: "UTC", width: 88, grows: false },
      cell: ({ snapshot }) => time(snapshot.timestampMs),
    },
    { title: "Operation", width: 85, cell: ({ snapshot }) => snapshot.operation },
    { title: "Refs", width: 140, grows: true, wraps: true, cell: refsOf },
    {
      title: "Change",
      spare: true,
      minor: true,
      width: 200,
      grows: true,
      cell: ({ snapshot }) => <Change summary={snapshot.summary} />,
    },
    {
      title: "Size with deletes",
      minor: true,
      width: 125,
      kind: "number",
      cell: ({ snapshot }) => sizeOf(snapshot.summary),
    },
    {
      title: "Snapshot id",
      spare: true,
      minor: true,
      width: 180,
      kind: "code",
      cell: ({ snapshot }) => String(snapshot.snapshotId),
    },
  ];

  /** @param {GraphRow} row */
  const details = (row) => (
    <>
      <h2>Snapshot {String(row.snapshot.snapshotId)}</h2>
      <button
        type="button"
        class="primary"
        disabled={isViewed(row)}
        onClick={() => navigate({ snapshot: choiceOf(row.snapshot) })}
      >
        {isViewed(row) ? "Every screen shows this snapshot" : "Travel to this snapshot"}
      </button>
      <p class="links">
        <a href={linkTo({ ...address, screen: "changes", from: "", to: String(row.snapshot.snapshotId) })}>
          What it changed
        </a>
        {!isViewed(row) && (
          <a href={linkTo({ ...address, screen: "changes", from: String(row.snapshot.snapshotId), to: "" })}>
            Compare with the one in view
          </a>
        )}
        <a href={linkTo({ ...address, screen: "manifests", snapshot: choiceOf(row.snapshot), manifest: "" })}>
          Its manifests
        </a>
        <a href={linkToFiles(address, { snapshot: choiceOf(row.snapshot) })}>Its files</a>
      </p>
      <Facts
        pairs={[
          ["parent", row.snapshot.parentSnapshotId?.toString()],
          ["sequence number", String(row.snapshot.sequenceNumber)],
          ["schema", row.snapshot.schemaId?.toString()],
          ["manifest list", row.snapshot.manifestList],
          ...Object.entries(row.snapshot.summary),
        ]}
      />
    </>
  );

  return (
    <>
      <p class="muted">
        {plural(rows.length, "snapshot")}, newest first. Choose one to see what it changed, or to travel to it.
      </p>
      <Grid
        label="Snapshots"
        columns={columns}
        length={rows.length}
        rowAt={(index) => rows[index]}
        details={details}
        choice={{
          ...rowIn({ address, navigate }, "commit"),
          index: rows.findIndex(({ snapshot }) => String(snapshot.snapshotId) === address.commit),
          keyOf: ({ snapshot }) => String(snapshot.snapshotId),
        }}
      />
    </>
  );
}

/** @param {Snapshot["summary"]} summary */
function sizeOf(summary) {
  return summary["total-files-size"] ? bytes(Number(summary["total-files-size"])) : UNKNOWN;
}

/** @param {Pick<Snapshot, "summary">} props */
function Change({ summary }) {
  const parts = [
    ["added", "+", "added-data-files", "file"],
    ["dropped", "−", "deleted-data-files", "file"],
    ["changed", "+", "added-delete-files", "delete file"],
    ["dropped", "−", "removed-delete-files", "delete file"],
  ].flatMap(([tone, sign, key = "", noun = ""]) =>
    Number(summary[key]) > 0 ? (
      <span key={key} class="change" data-tone={tone}>
        {sign}
        {plural(Number(summary[key]), noun)}
      </span>
    ) : (
      []
    ),
  );
  const rewritten = Number(summary["manifests-replaced"]);
  return parts.length > 0 ? parts : rewritten > 0 && <span class="muted">{count(rewritten)} manifests replaced</span>;
}

/** @param {GraphRow & { viewed: boolean }} props */
function Graph({ lane, children, passing, hasParent, viewed }) {
  const x = (/** @type {number} */ lane) => 7 + Math.min(lane, MOST_LANES - 1) * LANE_WIDTH;
  // The lines run on past the drawing, to the edges of a phone's taller rows.
  return (
    <svg class="graph" height={32} aria-hidden="true">
      {passing.map((other) => (
        <path key={other} data-main={other === 0} d={`M${x(other)} -16V48`} />
      ))}
      {children.map((child) => (
        <path key={child} data-main={child === 0} d={`M${x(child)} -16V0Q${x(child)} 16 ${x(lane)} 16`} />
      ))}
      {hasParent && <path data-main={lane === 0} d={`M${x(lane)} 16V48`} />}
      <circle data-main={lane === 0} data-viewed={viewed} cx={x(lane)} cy={16} r={viewed ? 5.5 : 3.5} />
    </svg>
  );
}
