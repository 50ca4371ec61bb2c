/** @import { ScanTask, Skip, TaskGroup } from "iceplan" */
/** @import { Column } from "../ui/grid.jsx" */
/** @import { Question } from "../worker/lists.js" */
/** @import { ScreenProps } from "./index.js" */
import { useState } from "preact/hooks";
import { baseName, bytes, count, partition, plural } from "../format.js";
import { Badge, Facts, PlainTable, Switch } from "../ui/parts.jsx";
import { WorkerGrid } from "../ui/worker-grid.jsx";

const LISTS = { skips: "Skipped, and why", tasks: "Files to read", groups: "Task groups" };
const RULED_OUT_BY = {
  snapshot: "snapshot",
  manifests: "manifest range",
  partitions: "partition value",
  metrics: "statistics",
};
const MOST_DETAIL_ROWS = 200;

/** @type {Column<Skip>[]} */
const SKIP_COLUMNS = [
  {
    title: "Skipped",
    width: 130,
    cell: ({ kind, content }) => <Badge tone={kind}>{content === "deletes" ? `delete ${kind}` : kind}</Badge>,
  },
  { title: "Name", width: 220, kind: "code", cell: ({ path }) => baseName(path) },
  { title: "Size", width: 90, kind: "number", cell: ({ size }) => bytes(size) },
  {
    title: "Needs",
    width: 220,
    kind: "code",
    cell: ({ reasons }) => reasons.map(({ predicate }) => predicate).join(" OR "),
  },
  { title: "But", width: 340, grows: true, cell: ({ reasons }) => reasons.map(({ evidence }) => evidence).join("; ") },
];

/** @type {Column<TaskGroup>[]} */
const GROUP_COLUMNS = [
  { title: "Group", width: 80, kind: "number", cell: (_, index) => count(index + 1) },
  { title: "Splits", width: 80, kind: "number", cell: ({ tasks }) => count(tasks.length) },
  { title: "Size", width: 100, kind: "number", cell: ({ sizeBytes }) => bytes(sizeBytes) },
  { title: "Rows (estimate)", width: 140, kind: "number", cell: ({ estimatedRowsCount }) => count(estimatedRowsCount) },
  {
    title: "Files",
    width: 300,
    grows: true,
    kind: "code",
    cell: ({ tasks }) => tasks.map(({ file }) => baseName(file.path)).join(", "),
  },
];

/**
 * What a query skips, what it reads, and how that is shared out.
 *
 * @param {ScreenProps & { question: Question, skipsOmitted: number }} props
 */
export function QueryLists({ client, table, question, skipsOmitted }) {
  const [kind, setKind] = useState(/** @type {keyof typeof LISTS} */ ("skips"));
  const common = { client, label: LISTS[kind], empty: "No file can hold a matching row." };
  /** @param {ScanTask} task */
  const partitionOf = ({ file }) =>
    partition(
      file.partition,
      table.specs.find(({ specId }) => specId === file.specId),
    );

  /** @type {Column<ScanTask>[]} */
  const taskColumns = [
    { title: "File", width: 230, kind: "code", cell: ({ file }) => baseName(file.path) },
    { title: "Partition", width: 250, grows: true, kind: "code", cell: partitionOf },
    { title: "Rows", width: 110, kind: "number", cell: ({ file }) => count(file.recordCount) },
    { title: "Size", width: 90, kind: "number", cell: ({ file }) => bytes(file.fileSizeInBytes) },
    { title: "Deletes", width: 80, kind: "number", cell: ({ deletes }) => count(deletes.length) },
    { title: "Left to the reader", width: 250, grows: true, kind: "code", cell: residualOf },
  ];

  return (
    <>
      <div class="row">
        <Switch label="List" options={LISTS} value={kind} onChange={setKind} />
        {kind === "skips" && skipsOmitted > 0 && <span class="muted">{count(skipsOmitted)} more are not listed</span>}
      </div>
      {kind === "skips" && (
        <WorkerGrid
          {...common}
          list={{ ...question, kind }}
          columns={SKIP_COLUMNS}
          details={skipDetails}
          empty="Nothing was skipped."
        />
      )}
      {kind === "tasks" && (
        <WorkerGrid {...common} list={{ ...question, kind }} columns={taskColumns} details={taskDetails} />
      )}
      {kind === "groups" && (
        <WorkerGrid {...common} list={{ ...question, kind }} columns={GROUP_COLUMNS} details={groupDetails} />
      )}
    </>
  );
}

/** @param {ScanTask} task */
function residualOf({ residual }) {
  return residual.text === "true" ? "nothing: every row matches" : residual.text;
}

/** @param {Skip} skip */
function skipDetails({ kind, path, stage, reasons }) {
  return (
    <>
      <h2>Skipped {kind}</h2>
      <Facts
        pairs={[
          ["Path", path],
          ["Ruled out by", RULED_OUT_BY[stage]],
        ]}
      />
      <PlainTable titles={["Needs", "But"]} rows={reasons.map(({ predicate, evidence }) => [predicate, evidence])} />
    </>
  );
}

/** @param {ScanTask} task */
function taskDetails(task) {
  const deletes = task.deletes
    .slice(0, MOST_DETAIL_ROWS)
    .map((file) => [baseName(file.path), file.content, count(file.recordCount)]);
  return (
    <>
      <h2>Data file, with {plural(task.deletes.length, "delete file")}</h2>
      <Facts
        pairs={[
          ["Path", task.file.path],
          ["Left to the reader", residualOf(task)],
        ]}
      />
      {deletes.length > 0 && <PlainTable titles={["Delete file", "Kind", "Deletes"]} rows={deletes} />}
    </>
  );
}

/** @param {TaskGroup} group */
function groupDetails({ tasks }) {
  const rows = tasks
    .slice(0, MOST_DETAIL_ROWS)
    .map(({ file, start, length }) => [baseName(file.path), count(start), bytes(length)]);
  return (
    <>
      <h2>Group of {plural(tasks.length, "split")}</h2>
      <PlainTable titles={["File", "From byte", "Length"]} rows={rows} />
    </>
  );
}
