/** @import { Column } from "../ui/grid.jsx" */
/** @import { FileRow } from "../worker/files.js" */
/** @import { ScreenProps } from "./index.js" */
import { rowIn } from "../address.js";
import { flatten } from "../analysis/columns.js";
import { bytes, count } from "../format.js";
import { Badge, FileName } from "../ui/parts.jsx";
import { TextBox } from "../ui/text-box.jsx";
import { Totals } from "../ui/totals.jsx";
import { WorkerGrid } from "../ui/worker-grid.jsx";
import { bound, FileDetails } from "./file-details.jsx";
import { Trail } from "./trail.jsx";

/** @type {Column<FileRow>[]} */
const COLUMNS = [
  {
    title: "File",
    sortKey: "path",
    width: 290,
    wraps: true,
    kind: "code",
    cell: (file) => fileName(file.path, file.content),
  },
  {
    title: "Partition",
    sortKey: "partition",
    width: 260,
    spare: true,
    wraps: true,
    kind: "code",
    cell: (file) => file.partition,
  },
  { title: "Rows", sortKey: "rows", width: 105, minor: true, kind: "number", cell: (file) => count(file.rows) },
  { title: "Size", sortKey: "size", width: 85, kind: "number", cell: (file) => bytes(file.size) },
  {
    title: "Lower bound",
    sortKey: "lower",
    width: 160,
    spare: true,
    grows: true,
    minor: true,
    kind: "code",
    cell: (file) => bound(file.lower),
  },
  {
    title: "Upper bound",
    sortKey: "upper",
    width: 160,
    spare: true,
    grows: true,
    minor: true,
    kind: "code",
    cell: (file) => bound(file.upper),
  },
];

/** @param {ScreenProps} props */
export function Files(props) {
  const { client, table, schema, address, navigate } = props;
  const names = flatten(schema.fields).flatMap(({ path, fields, type }) =>
    fields.length === 0 && type !== "struct" ? path : [],
  );
  const bounds = names.includes(address.bounds) ? address.bounds : names[0];
  const { snapshot, fileSearch: search, fileWhere: where, fileOrder: order, manifest, partition } = address;
  const list = /** @type {const} */ ({ kind: "files", snapshot, search, where, order, manifest, partition, bounds });
  return (
    <>
      <Trail {...props} here="Files" />
      <div class="row">
        <TextBox
          {...{ address, navigate }}
          name="fileSearch"
          label="Search"
          placeholder="Search paths and partitions"
        />
        <TextBox
          {...{ address, navigate }}
          name="fileWhere"
          label="Filter"
          placeholder="Filter, as in record_count < 1000"
          code
        />
        <label class="wide-only">
          <span class="muted">Bounds of</span>
          <select value={bounds} onChange={(event) => navigate({ bounds: event.currentTarget.value })}>
            {names.map((name) => (
              <option key={name} value={name}>
                {name}
              </option>
            ))}
          </select>
        </label>
      </div>
      <WorkerGrid
        client={client}
        label="Files"
        chosen={rowIn(props, "fileRow")}
        list={list}
        columns={COLUMNS}
        sorting={{ order, onChange: (fileOrder) => navigate({ fileOrder }) }}
        details={(file) => <FileDetails key={`${file.path} ${file.offset}`} {...props} file={file} />}
        footer={(summary) => <Totals {...{ client, list, summary }} tableName={table.name} />}
        empty={search || where || manifest || partition ? "No file matches." : "The snapshot has no files."}
      />
    </>
  );
}

/**
 * @param {string} path
 * @param {unknown} content
 */
export function fileName(path, content) {
  return <FileName path={path}>{content !== 0 && <Badge tone="deletes">deletes</Badge>}</FileName>;
}
