/** @import { ScanTask, Skip, TaskGroup } from "iceplan" */
/** @import { Column } from "../ui/grid.jsx" */
/** @import { Question } from "../worker/query.js" */
/** @import { ScreenProps } from "./index.js" */
import { linkToFiles, rowIn } from "../address.js";
import { baseName, bytes, count, partition, plural } from "../format.js";
import { Badge, Facts, FileName, PlainTable, Switch } from "../ui/parts.jsx";
import { TextBox } from "../ui/text-box.jsx";
import { WorkerGrid } from "../ui/worker-grid.jsx";
import { describeResidual, LookUp, RULED_OUT_BY } from "./look-up.jsx";

const LISTS = { skips: "Skipped, and why", tasks: "Files to read", groups: "Task groups" };
/** Reasons are costly, and each new filter lists its skips anew. */
const FIRST_SKIPS = 2000;
const MOST_SKIPS = 250_000;
const MOST_DETAIL_ROWS = 200;

/** @type {Column<Skip>[]} */
const SKIP_COLUMNS = [
  {
    title: "Skipped",
    width: 130,
    minor: true,
    cell: kindOf,
  },
  {
    title: "Name",
    width: 220,
    wraps: true,
    kind: "code",
    cell: ({ path }) => <FileName path={path} />,
    onPhone: { width: 132, grows: false, cell: (skip) => <FileName path={skip.path}>{kindOf(skip)}</FileName> },
  },
  { title: "Size", minor: true, width: 90, kind: "number", cell: ({ size }) => bytes(size) },
  {
    title: "Needs",
    width: 220,
    minor: true,
    spare: true,
    kind: "code",
    cell: ({ reasons }) => reasons.map(({ predicate }) => predicate).join(" OR "),
  },
  {
    title: "But",
    wraps: true,
    width: 340,
    grows: true,
    cell: ({ reasons }) => reasons.map(({ evidence }) => evidence).join("; "),
    spare: true,
    onPhone: {
      title: "Why",
      lines: 5,
      cell: ({ reasons }) => reasons.map(({ predicate, evidence }) => `Needs ${predicate}, but ${evidence}`).join("; "),
    },
  },
];

/** @type {Column<TaskGroup>[]} */
const GROUP_COLUMNS = [
  { title: "Group", width: 80, kind: "number", cell: (_, index) => count(index + 1) },
  { title: "Splits", minor: true, width: 80, kind: "number", cell: ({ tasks }) => count(tasks.length) },
  { title: "Size", width: 100, kind: "number", cell: ({ sizeBytes }) => bytes(sizeBytes) },
  {
    title: "Rows (estimate)",
    minor: true,
    width: 140,
    kind: "number",
    cell: ({ estimatedRowsCount }) => count(estimatedRowsCount),
  },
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
 * @param {ScreenProps & { question: Question }} props
 */
export function QueryLists({ question, ...props }) {
  const { client, table, address, navigate } = props;
  const kind = address.list === "tasks" || address.list === "groups" ? address.list : "skips";
  const mostSkips = address.skips ? MOST_SKIPS : FIRST_SKIPS;
  const common = {
    client,
    label: LISTS[kind],
    chosen: rowIn(props, "queryRow"),
    empty: "No file can hold a matching row.",
  };
  /** @param {ScanTask} task */
  const partitionOf = ({ file }) =>
    partition(
      file.partition,
      table.specs.find(({ specId }) => specId === file.specId),
    );

  /** @type {Column<ScanTask>[]} */
  const taskColumns = [
    { title: "File", wraps: true, width: 230, kind: "code", cell: ({ file }) => <FileName path={file.path} /> },
    { title: "Partition", spare: true, minor: true, width: 250, grows: true, kind: "code", cell: partitionOf },
    { title: "Rows", minor: true, width: 110, kind: "number", cell: ({ file }) => count(file.recordCount) },
    { title: "Size", width: 90, kind: "number", cell: ({ file }) => bytes(file.fileSizeInBytes) },
    { title: "Deletes", minor: true, width: 80, kind: "number", cell: ({ deletes }) => count(deletes.length) },
    { title: "Left to the reader", spare: true, wraps: true, width: 250, grows: true, kind: "code", cell: residualOf },
  ];

  return (
    <>
      <div class="row">
        <Switch label="List" options={LISTS} value={kind} onChange={(list) => navigate({ list })} />
        <TextBox
          {...{ address, navigate }}
          name="file"
          label="Look up a file"
          placeholder="Look up a file by part of its path"
        />
      </div>
      {address.file.trim() && <LookUp {...props} question={question} />}
      {kind === "skips" && (
        <WorkerGrid
          {...common}
          list={{ ...question, kind, mostSkips }}
          footer={({ omitted = 0 }) =>
            omitted > 0 && (
              <p class="row muted">
                {count(omitted)} more are not listed. Any file can be looked up.
                {!address.skips && (
                  <button type="button" onClick={() => navigate({ skips: "more" })}>
                    List more
                  </button>
                )}
              </p>
            )
          }
          columns={SKIP_COLUMNS}
          details={(skip) => skipDetails(skip, address)}
          empty="Nothing was skipped."
        />
      )}
      {kind === "tasks" && (
        <WorkerGrid
          {...common}
          list={{ ...question, kind }}
          columns={taskColumns}
          details={(task) => taskDetails(task, address)}
        />
      )}
      {kind === "groups" && (
        <WorkerGrid {...common} list={{ ...question, kind }} columns={GROUP_COLUMNS} details={groupDetails} />
      )}
    </>
  );
}

/** @param {Skip} skip */
function kindOf({ kind, content }) {
  return <Badge tone={kind}>{content === "deletes" ? `delete ${kind}` : kind}</Badge>;
}

/** @param {ScanTask} task */
function residualOf({ residual }) {
  return describeResidual(residual.text);
}

/**
 * @param {Skip} skip
 * @param {ScreenProps["address"]} address
 */
function skipDetails({ kind, path, size, stage, reasons }, address) {
  return (
    <>
      <h2>Skipped {kind}</h2>
      {kind === "manifest" ? (
        <a href={linkToFiles(address, { manifest: path })}>Its files</a>
      ) : (
        <a href={linkToFiles(address, { fileSearch: path })}>Show it in Files</a>
      )}
      <Facts
        pairs={[
          ["Path", path],
          ["Size", bytes(size)],
          ["Ruled out by", RULED_OUT_BY[stage]],
        ]}
      />
      <PlainTable titles={["Needs", "But"]} rows={reasons.map(({ predicate, evidence }) => [predicate, evidence])} />
    </>
  );
}

/**
 * @param {ScanTask} task
 * @param {ScreenProps["address"]} address
 */
function taskDetails(task, address) {
  const deletes = task.deletes
    .slice(0, MOST_DETAIL_ROWS)
    .map((file) => [baseName(file.path), file.content, count(file.recordCount)]);
  return (
    <>
      <h2>Data file, with {plural(task.deletes.length, "delete file")}</h2>
      <a href={linkToFiles(address, { fileSearch: task.file.path })}>Show it in Files</a>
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
