// Runs the cases that testdata/README.md describes, through the public API. It works in any runtime.

import { collect, filters, IceplanError } from "iceplan";

const SCANS = {
  table: "newScan",
  batch: "newBatchScan",
  "position-deletes": "newPositionDeletesScan",
  "incremental-append": "newIncrementalAppendScan",
  "incremental-changelog": "newIncrementalChangelogScan",
};

const REFINEMENTS = {
  filter: (s, { value }) => s.filter(value.startsWith("{") ? filters.filterJSON(value) : value),
  select: (s, { names }) => s.select(...(names ?? [])),
  project: (s, { schema }) =>
    s.project({ schemaId: schema["schema-id"], identifierFieldIds: [], fields: schema.fields }),
  "case-sensitive": (s, { flag }) => s.caseSensitive(Boolean(flag)),
  "include-column-stats": (s, { names }) => s.includeColumnStats(...(names ?? [])),
  "ignore-residuals": (s) => s.ignoreResiduals(),
  option: (s, { name, value }) => s.option(name, value),
  "group-by-partition": (s, { names }) => s.groupByPartition(...(names ?? [])),
  "use-snapshot": (s, { id }) => s.useSnapshot(BigInt(id)),
  "use-ref": (s, { name }) => s.useRef(name),
  "as-of-time": (s, { id }) => s.asOfTime(new Date(Number(id))),
  "appends-between": (s, r) => s.appendsBetween(BigInt(r.id), BigInt(r["to-id"])),
  "appends-after": (s, { id }) => s.appendsAfter(BigInt(id)),
  "from-snapshot-inclusive": (s, { id, name }) => s.fromSnapshotInclusive(name || BigInt(id)),
  "from-snapshot-exclusive": (s, { id, name }) => s.fromSnapshotExclusive(name || BigInt(id)),
  "to-snapshot": (s, { id, name }) => s.toSnapshot(name || BigInt(id)),
  "use-branch": (s, { name }) => s.useBranch(name),
  "row-deletes": (s) => s.rowDeletes(),
};

/** The smallest shards send even these tables through fork and join. */
export const SHARD_SIZE = 32 * 1024;

/** Returns how many cases there are, and a line for each that fails. */
export async function runCases(table, jsonl) {
  const cases = jsonl
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const failures = [];
  for (const testCase of cases) {
    const { name, expect } = testCase;
    const actual = await run(table, testCase).catch((error) => {
      if (error instanceof IceplanError) return { error: error.code, message: error.message };
      throw error;
    });
    if (actual.error !== expect.error) {
      failures.push(`${name}: got error ${actual.error} (${actual.message}), want error ${expect.error}`);
      continue;
    }
    for (const key of ["rows", "groups"]) {
      if (testCase["any-order"] && expect[key]) actual[key] = aligned(expect[key], actual[key]);
    }
    const problem = mismatch(expect, new Partial(actual));
    if (problem) failures.push(`${name}: ${problem}`);
  }
  return { cases: cases.length, failures };
}

/** An object of which a case may leave out keys. */
export class Partial {
  constructor(members) {
    Object.assign(this, members);
  }
}

/** Says where `got` first differs from `want`, or is empty. */
export function mismatch(want, got) {
  const differs = () => `: got ${show(got)}, want ${show(want)}`;
  if (typeof want !== "object" || want === null) return sameScalar(want, got) ? "" : differs();
  if (typeof got !== "object" || got === null || Array.isArray(want) !== Array.isArray(got)) return differs();
  if (!(got instanceof Partial) && Object.keys(got).length !== Object.keys(want).length) return differs();
  for (const [key, member] of Object.entries(want)) {
    const problem = mismatch(member, got[key]);
    if (problem) return `/${key}${problem}`;
  }
  return "";
}

/** A string stands for a number that JSON cannot carry. */
function sameScalar(want, got) {
  if (typeof got === "bigint") return String(want) === String(got);
  return Object.is(want, got) || (typeof got === "number" && !Number.isFinite(got) && want === String(got));
}

function show(value) {
  return JSON.stringify(value, (_, item) => (typeof item === "bigint" ? `${item}n` : item))?.slice(0, 300);
}

/** Puts each item of `got` where `want` has it. */
function aligned(want, got) {
  const left = [...got];
  const placed = want.flatMap((item) =>
    left.splice(
      Math.max(
        0,
        left.findIndex((other) => !mismatch(item, other)),
      ),
      1,
    ),
  );
  return [...placed, ...left];
}

async function run(table, { scan, inspect, output, refinements }) {
  const start = inspect ? table.inspect(inspect) : table[SCANS[scan]]();
  const refined = (refinements ?? []).reduce((reader, r) => REFINEMENTS[r.op](reader, r), start);
  if (inspect) {
    const columns = (await refined.columns()).map(({ name }) => name);
    return { columns, rows: (await collect(refined.rows())).map(Object.values) };
  }
  const { snapshot, schema } = await refined.resolve();
  const actual = { "snapshot-id": snapshot?.snapshotId ?? null, "field-ids": fieldIds(schema).sort((a, b) => a - b) };
  const reporting = refined.metricsReporter(({ metrics: { "total-planning-duration": _, ...metrics } }) => {
    actual.metrics = metrics;
  });
  if (output === "groups") actual.groups = (await collect(reporting.planTasks())).map(describeGroup);
  else actual.tasks = (await collect(reporting.planFiles())).map(describeTask);
  return actual;
}

function fieldIds({ fields }) {
  return fields.flatMap((field) => [field.id, ...fieldIds(field)]);
}

function describeGroup({ groupingKey, sizeBytes, estimatedRowsCount, filesCount, tasks }) {
  return {
    key: groupingKey,
    size: sizeBytes,
    rows: estimatedRowsCount,
    files: filesCount,
    tasks: tasks.map(describeTask),
  };
}

function describeTask(task) {
  return new Partial({
    file: describeFile(task.file),
    start: task.start,
    length: task.length,
    size: task.sizeBytes,
    rows: task.estimatedRowsCount,
    residual: parseExactly(task.residual.json),
    deletes: describeDeletes(task.deletes),
    "added-deletes": describeDeletes(task.addedDeletes ?? []),
    change: { operation: task.operation, ordinal: task.changeOrdinal, "snapshot-id": task.commitSnapshotId },
  });
}

function describeDeletes(files) {
  return files.toSorted((a, b) => Number(a.path > b.path) - Number(a.path < b.path)).map(describeFile);
}

/** Turns the integers that a number cannot hold into strings, as the cases do. */
function parseExactly(json) {
  const isUnsafe = (token) => /^-?\d+$/.test(token) && BigInt(token.replace("-", "")) > 2n ** 53n;
  return JSON.parse(json.replace(/"(?:[^"\\]|\\.)*"|[-+.\w]+/g, (token) => (isUnsafe(token) ? `"${token}"` : token)));
}

function describeFile({ stats, ...file }) {
  const hex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0").toUpperCase()).join("");
  const byId = (map, describe = Number) => Object.fromEntries(Array.from(map ?? [], ([id, v]) => [id, describe(v)]));
  return new Partial({
    path: file.path,
    content: ["data", "position-deletes", "equality-deletes"].indexOf(file.content),
    format: file.format,
    "spec-id": file.specId,
    partition: file.partition,
    "record-count": file.recordCount,
    size: file.fileSizeInBytes,
    "data-sequence-number": file.dataSequenceNumber,
    "file-sequence-number": file.fileSequenceNumber,
    "first-row-id": file.firstRowId,
    "sort-order-id": file.sortOrderId,
    "split-offsets": file.splitOffsets,
    "equality-ids": file.equalityFieldIds,
    "referenced-data-file": file.referencedDataFile,
    "content-offset": file.contentOffset,
    "content-size": file.contentSizeInBytes,
    stats: {
      "column-sizes": byId(stats?.columnSizes),
      "value-counts": byId(stats?.valueCounts),
      "null-counts": byId(stats?.nullValueCounts),
      "nan-counts": byId(stats?.nanValueCounts),
      "lower-bounds": byId(stats?.lowerBounds, hex),
      "upper-bounds": byId(stats?.upperBounds, hex),
    },
  });
}
