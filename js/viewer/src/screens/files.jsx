/** @import { Cell, PartitionSpec, Row } from "iceplan" */
/** @import { Column } from "../ui/grid.jsx" */
/** @import { ScreenProps } from "./index.js" */
import { useState } from "preact/hooks";
import { flatten } from "../analysis/evolution.js";
import { baseName, bytes, count, partition, UNKNOWN, value } from "../format.js";
import { Badge, Facts, PlainTable } from "../ui/parts.jsx";
import { WorkerGrid } from "../ui/worker-grid.jsx";

const CONTENT = ["data", "position deletes", "equality deletes"];

/** @param {ScreenProps} props */
export function Files({ client, table, address }) {
  // Metadata tables name columns as the current schema does, whatever the snapshot.
  const names = flatten(table.schema.fields).flatMap(({ path, fields }) => (fields.length === 0 ? path : []));
  const [column, setColumn] = useState(names[0] ?? "");

  /** @type {Column<Row>[]} */
  const columns = [
    { title: "File", width: 230, kind: "code", cell: nameOf },
    { title: "Partition", width: 260, kind: "code", cell: (file) => partitionOf(file, table.specs) },
    { title: "Rows", width: 105, kind: "number", cell: (file) => count(file.record_count) },
    { title: "Size", width: 90, kind: "number", cell: (file) => bytes(file.file_size_in_bytes) },
    {
      title: "Lower bound",
      width: 170,
      grows: true,
      kind: "code",
      cell: (file) => bound(metricsOf(file)[column]?.lower_bound),
    },
    {
      title: "Upper bound",
      width: 170,
      grows: true,
      kind: "code",
      cell: (file) => bound(metricsOf(file)[column]?.upper_bound),
    },
  ];

  return (
    <>
      <div class="row">
        <label>
          <span class="muted">Bounds of</span>
          <select value={column} onChange={(event) => setColumn(event.currentTarget.value)}>
            {names.map((name) => (
              <option key={name} value={name}>
                {name}
              </option>
            ))}
          </select>
        </label>
        <span class="muted">Choose a file to see every column's statistics.</span>
      </div>
      <WorkerGrid
        client={client}
        label="Files"
        list={{ kind: "files", snapshot: address.snapshot }}
        columns={columns}
        details={details}
        empty="The snapshot has no files."
      />
    </>
  );
}

/**
 * A metadata table has the fields of every spec. This keeps those of the row's own.
 *
 * @param {Row} row
 * @param {PartitionSpec[]} specs
 */
export function partitionOf(row, specs) {
  const values = /** @type {Record<string, import("iceplan").Value>} */ (row.partition ?? {});
  const spec = specs.find(({ specId }) => specId === row.spec_id);
  const own =
    spec?.fields.every(({ name }) => Object.hasOwn(values, name)) &&
    spec.fields.map(({ name }) => values[name] ?? null);
  return (own ? partition(own, spec) : value(values)) || "not partitioned";
}

/** @param {Row} file */
function nameOf(file) {
  const name = baseName(String(file.file_path));
  return file.content === 0
    ? name
    : [
        <Badge key="kind" tone="deletes">
          deletes
        </Badge>,
        name,
      ];
}

/** @param {Row} file */
function metricsOf(file) {
  return /** @type {Record<string, Row | null>} */ (file.readable_metrics ?? {});
}

/** @param {Cell | undefined} cell */
function bound(cell) {
  return cell === null || cell === undefined ? UNKNOWN : value(cell);
}

/** @param {Row} file */
function details(file) {
  const rows = Object.entries(metricsOf(file)).map(([name, metrics]) => [
    name,
    <pre key="bounds">{`${bound(metrics?.lower_bound)}\n${bound(metrics?.upper_bound)}`}</pre>,
    count(metrics?.null_value_count),
    bytes(metrics?.column_size).replace(" ", "\u00a0"),
  ]);
  return (
    <>
      <h2>{baseName(String(file.file_path))}</h2>
      <Facts
        pairs={[
          ["Path", String(file.file_path)],
          ["Holds", `${CONTENT[Number(file.content)]}, as ${file.file_format}`],
        ]}
      />
      <PlainTable titles={["Column", "Lower and upper bound", "Nulls", "Size"]} rows={rows} />
    </>
  );
}
