/** @import { Column } from "../ui/grid.jsx" */
/** @import { PartitionRow } from "../worker/files.js" */
/** @import { ScreenProps } from "./index.js" */
import { linkToFiles, rowIn } from "../address.js";
import { bytes, count, time } from "../format.js";
import { Facts } from "../ui/parts.jsx";
import { TextBox } from "../ui/text-box.jsx";
import { Totals } from "../ui/totals.jsx";
import { WorkerGrid } from "../ui/worker-grid.jsx";

/** @type {Column<PartitionRow>[]} */
const COLUMNS = [
  {
    title: "Partition",
    sortKey: "partition",
    width: 270,
    grows: true,
    wraps: true,
    kind: "code",
    cell: (p) => p.partition,
  },
  { title: "Rows", sortKey: "rows", width: 120, minor: true, kind: "number", cell: (p) => count(p.rows) },
  { title: "Data size", sortKey: "size", width: 90, kind: "number", cell: (p) => bytes(p.size) },
  { title: "Files", sortKey: "files", width: 70, kind: "number", cell: (p) => count(p.files) },
  {
    title: "Average file",
    sortKey: "average",
    spare: true,
    width: 110,
    minor: true,
    kind: "number",
    cell: (p) => bytes(p.average),
  },
  {
    title: "Delete files",
    sortKey: "deleteFiles",
    spare: true,
    width: 110,
    minor: true,
    kind: "number",
    cell: (p) => count(p.deleteFiles),
  },
  { title: "Updated (UTC)", sortKey: "updated", spare: true, width: 170, minor: true, cell: (p) => time(p.updated) },
];

/** @param {ScreenProps} props */
export function Partitions({ client, table, address, navigate }) {
  const { snapshot, partitionSearch: search, partitionWhere: where, partitionOrder: order } = address;
  const list = /** @type {const} */ ({ kind: "partitions", snapshot, search, where, order });

  /** @param {PartitionRow} row */
  const details = (row) => (
    <>
      <h2>{row.partition}</h2>
      <a href={linkToFiles(address, { partition: row.partition })}>Its files</a>
      <Facts
        pairs={[
          ["Spec", String(row.spec)],
          ...COLUMNS.slice(1).map(({ title, cell }) => /** @type {[string, string]} */ ([title, cell(row, 0)])),
        ]}
      />
    </>
  );
  return (
    <>
      <div class="row">
        <TextBox {...{ address, navigate }} name="partitionSearch" label="Search" placeholder="Search partitions" />
        <TextBox
          {...{ address, navigate }}
          name="partitionWhere"
          label="Filter"
          placeholder="Filter, as in file_count > 100"
          code
        />
      </div>
      <WorkerGrid
        {...{ client, list, details }}
        label="Partitions"
        chosen={rowIn({ address, navigate }, "partitionRow")}
        columns={COLUMNS}
        sorting={{ order, onChange: (partitionOrder) => navigate({ partitionOrder }) }}
        footer={(summary) => <Totals {...{ client, list, summary }} tableName={table.name} />}
        empty={search || where ? "No partition matches." : "The snapshot has no files."}
      />
    </>
  );
}
