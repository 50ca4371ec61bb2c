/** @import { Cell, Row } from "iceplan" */
/** @import { FileRow } from "../worker/files.js" */
/** @import { ScreenProps } from "./index.js" */
import { linkTo, linkToFiles } from "../address.js";
import { flatten } from "../analysis/columns.js";
import { useRequest } from "../client.js";
import { baseName, bytes, CONTENT, count, plural, UNKNOWN, value } from "../format.js";
import { Facts, PlainTable } from "../ui/parts.jsx";
import { Inline } from "../ui/status.jsx";

/** @param {Cell | undefined} cell */
export function bound(cell) {
  return cell === null || cell === undefined ? UNKNOWN : value(cell);
}

/** @param {ScreenProps & { file: FileRow }} props */
export function FileDetails(props) {
  const { client, address, file } = props;
  const { path, manifest, offset } = file;
  const request = useRequest(client, "file", { snapshot: address.snapshot, path, manifest, offset });
  const entry = request.value;
  const columns = flatten(props.schema.fields);
  const equalityIds = /** @type {number[]} */ (entry?.equality_ids ?? []);
  return (
    <>
      <h2>{baseName(path)}</h2>
      <a href={linkTo({ ...address, screen: "query", file: path })}>Does the query read it?</a>
      <Facts
        pairs={[
          ["Path", path],
          ["Holds", `${CONTENT[file.content]}${entry ? `, as ${entry.file_format}` : ""}`],
          ["Rows", count(file.rows)],
          ["Partition", file.partition],
          ["Deletes by", equalityIds.map((id) => columns.find((c) => c.id === id)?.path ?? `column ${id}`).join(", ")],
          [
            "Manifest",
            <a key="up" href={linkTo({ ...address, screen: "manifests", manifest })}>
              {baseName(manifest)}
            </a>,
          ],
        ]}
      />
      {file.content !== 0 && <Targets {...props} />}
      <Inline request={request}>
        {(entry) => <Statistics metrics={/** @type {Record<string, Row>} */ (entry?.snapshot_metrics ?? {})} />}
      </Inline>
    </>
  );
}

/** @param {ScreenProps & { file: FileRow }} props */
function Targets({ client, address, file: { path, offset } }) {
  const request = useRequest(client, "targets", { snapshot: address.snapshot, path, offset });
  return (
    <Inline request={request} waiting="Finding what it applies to…">
      {({ files, first }) => (
        <section class="verdicts">
          <h3>Applies to {plural(files, "data file")}</h3>
          {first.map((target) => (
            <a key={target} href={linkToFiles(address, { fileSearch: target })}>
              <code>{baseName(target)}</code>
            </a>
          ))}
          {first.length < files && <p class="muted">and {count(files - first.length)} more</p>}
        </section>
      )}
    </Inline>
  );
}

/** @param {{ metrics: Record<string, Row> }} props */
function Statistics({ metrics }) {
  const recorded = Object.entries(metrics).filter(([, column]) => Object.values(column).some((cell) => cell !== null));
  if (recorded.length === 0) return <p class="muted">It has no statistics of the table's columns.</p>;
  const rows = recorded.map(([name, column]) => [
    name,
    <pre key="bounds">{`${bound(column.lower_bound)}\n${bound(column.upper_bound)}`}</pre>,
    count(column.null_value_count),
    bytes(column.column_size).replace(" ", "\u00a0"),
  ]);
  return <PlainTable titles={["Column", "Lower and upper bound", "Nulls", "Size"]} rows={rows} />;
}
