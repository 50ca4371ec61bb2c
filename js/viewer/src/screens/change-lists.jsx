/** @import { Row } from "iceplan" */
/** @import { Column } from "../ui/grid.jsx" */
/** @import { ScreenProps } from "./index.js" */
import { linkTo, rowIn } from "../address.js";
import { bytes, count, labels, time } from "../format.js";
import { Badge, Facts, Switch } from "../ui/parts.jsx";
import { WorkerGrid } from "../ui/worker-grid.jsx";
import { fileName } from "./files.jsx";

const LISTS = { partition: "Partitions", commit: "Commits", file: "Files" };

/** @type {Column<Row>[]} */
const TOTALS = [
  { title: "Data files", width: 110, cell: (row) => <Moved row={row} measure="data_files" /> },
  { title: "Rows", width: 210, spare: true, minor: true, cell: (row) => <Moved row={row} measure="records" /> },
  { title: "Size", width: 180, minor: true, cell: (row) => <Moved row={row} measure="size_in_bytes" format={bytes} /> },
  {
    title: "Delete files",
    spare: true,
    width: 100,
    minor: true,
    cell: (row) => <Moved row={row} measure="delete_files" />,
  },
];

/** @type {Record<keyof typeof LISTS, Column<Row>[]>} */
const COLUMNS = {
  partition: [
    {
      title: "Partition",
      width: 260,
      grows: true,
      wraps: true,
      kind: "code",
      cell: (row) => labels(row.partition_labels),
    },
    ...TOTALS,
  ],
  commit: [
    { title: "Committed (UTC)", width: 165, cell: (row) => time(String(row.committed_at)) },
    {
      title: "Operation",
      width: 140,
      grows: true,
      cell: (row) => `${row.operation}${row.change === "undone" ? ", undone" : ""}`,
    },
    ...TOTALS,
  ],
  file: [
    {
      title: "Change",
      width: 90,
      cell: (row) => <Badge tone={row.change === "added" ? "added" : "dropped"}>{String(row.change)}</Badge>,
    },
    {
      title: "File",
      width: 260,
      grows: true,
      wraps: true,
      kind: "code",
      cell: (row) => fileName(String(row.file_path), row.content),
    },
    {
      title: "Partition",
      width: 260,
      spare: true,
      wraps: true,
      kind: "code",
      cell: (row) => labels(row.partition_labels),
    },
    { title: "Rows", width: 105, minor: true, kind: "number", cell: (row) => count(row.record_count) },
    { title: "Size", width: 90, minor: true, kind: "number", cell: (row) => bytes(row.file_size_in_bytes) },
    {
      title: "By",
      spare: true,
      width: 120,
      minor: true,
      cell: (row) => (row.compaction ? "compaction" : "data change"),
    },
  ],
};

/** @param {ScreenProps & { ends: { from: string, to: string } }} props */
export function ChangeLists({ client, address, navigate, ends }) {
  const shown = address.changes === "commit" || address.changes === "file" ? address.changes : "partition";
  /** @param {Row} row */
  const details = (row) => (
    <>
      <h2>Changed {shown}</h2>
      {shown === "commit" && (
        <a href={linkTo({ ...address, screen: "snapshots", commit: String(row.snapshot_id) })}>
          Show it in the timeline
        </a>
      )}
      <Facts
        pairs={[
          ["Path", row.file_path?.toString()],
          ...COLUMNS[shown].map(({ title, cell }) => /** @type {[string, string]} */ ([title, cell(row, 0)])),
        ]}
      />
    </>
  );
  return (
    <>
      <Switch label="List" options={LISTS} value={shown} onChange={(changes) => navigate({ changes })} />
      <WorkerGrid
        {...{ client, details }}
        label={`Changed ${shown}s`}
        list={
          shown === "file"
            ? { kind: "changedFiles", snapshot: "", ...ends }
            : { kind: "diff", snapshot: "", ...ends, only: [shown] }
        }
        chosen={rowIn({ address, navigate }, "changeRow")}
        columns={COLUMNS[shown]}
        empty={shown === "commit" ? "No commit lies between the two." : `No ${shown} changed.`}
      />
    </>
  );
}

/**
 * What a row of a diff added and removed of one measure.
 *
 * @param {{ row: Row, measure: string, none?: string, format?: typeof count }} props
 */
export function Moved({ row, measure, none, format = count }) {
  const [added, removed] = [row[`added_${measure}`], row[`removed_${measure}`]];
  if (!added && !removed) return <span class="muted">{none}</span>;
  return (
    <>
      {Boolean(added) && (
        <span class="change" data-tone="added">
          +{format(added)}
        </span>
      )}{" "}
      {Boolean(removed) && (
        <span class="change" data-tone="dropped">
          −{format(removed)}
        </span>
      )}
    </>
  );
}
