/** @import { Row } from "iceplan" */
/** @import { Column } from "../ui/grid.jsx" */
/** @import { ScreenProps } from "./index.js" */
import { useState } from "preact/hooks";
import { bytes, count, time } from "../format.js";
import { Switch } from "../ui/parts.jsx";
import { WorkerGrid } from "../ui/worker-grid.jsx";
import { partitionOf } from "./files.jsx";

/** By the columns of the metadata table that are summed to give the order. */
const ORDERS = {
  "": "In order",
  total_data_file_size_in_bytes: "Largest",
  file_count: "Most files",
  "position_delete_file_count equality_delete_file_count": "Most deletes",
};

/** @param {ScreenProps} props */
export function Partitions({ client, table, address }) {
  const [largestBy, setLargestBy] = useState(/** @type {keyof typeof ORDERS} */ (""));
  /** @param {Row} row */
  const average = (row) => (row.file_count ? Number(row.total_data_file_size_in_bytes) / Number(row.file_count) : null);

  /** @type {Column<Row>[]} */
  const columns = [
    { title: "Partition", width: 270, grows: true, kind: "code", cell: (row) => partitionOf(row, table.specs) },
    { title: "Rows", width: 120, kind: "number", cell: (row) => count(row.record_count) },
    { title: "Size", width: 90, kind: "number", cell: (row) => bytes(row.total_data_file_size_in_bytes) },
    { title: "Files", width: 70, kind: "number", cell: (row) => count(row.file_count) },
    { title: "Average file", width: 105, kind: "number", cell: (row) => bytes(average(row)) },
    {
      title: "Delete files",
      width: 100,
      kind: "number",
      cell: (row) => count(Number(row.position_delete_file_count) + Number(row.equality_delete_file_count)),
    },
    { title: "Updated (UTC)", width: 170, cell: (row) => time(/** @type {string | null} */ (row.last_updated_at)) },
  ];
  return (
    <>
      <Switch label="Order" options={ORDERS} value={largestBy} onChange={setLargestBy} />
      <WorkerGrid
        client={client}
        label="Partitions"
        list={{ kind: "partitions", snapshot: address.snapshot, largestBy }}
        columns={columns}
        empty="The snapshot has no files."
      />
    </>
  );
}
