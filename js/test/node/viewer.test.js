import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { FileCensus } from "../../viewer/src/analysis/census.js";
import { rewriteCommand } from "../../viewer/src/analysis/command.js";
import { schemaChanges } from "../../viewer/src/analysis/evolution.js";
import { findings } from "../../viewer/src/analysis/health.js";
import { layOut } from "../../viewer/src/analysis/lineage.js";
import { Axis } from "../../viewer/src/analysis/ranges.js";
import { findTables } from "../../viewer/src/folder.js";
import { bytes, percent } from "../../viewer/src/format.js";

const specOf = (type) => ({ specId: 0, fields: [{ name: "p", type }] });
const manifest = ([lowerBound, upperBound]) => ({
  content: "data",
  specId: 0,
  length: 2 ** 23,
  partitions: [{ lowerBound, upperBound }],
});

test("manifests that only meet at a value do not overlap", () => {
  const overlapOf = (ranges) => {
    const manifests = ranges.map(manifest);
    const { overlapping, deepest } = new Axis(manifests, specOf("int"), 0).overlap(manifests);
    return [manifests.map((m) => overlapping.has(m)), deepest];
  };
  assert.deepEqual(
    overlapOf([
      [1, 5],
      [5, 5],
      [5, 10],
      [null, null],
    ]),
    [[false, false, false, false], 3],
  );
  assert.deepEqual(
    overlapOf([
      [1, 10],
      [2, 2],
      [9, 20],
      [30, 40],
    ]),
    [[true, false, true, false], 2],
  );
});

test("an axis orders decimals by value", () => {
  const axis = new Axis(
    [
      ["-1.50", "10.00"],
      ["9.00", "10.00"],
    ].map(manifest),
    specOf("decimal(4, 2)"),
    0,
  );
  assert.deepEqual(axis.values, ["-1.50", "9.00", "10.00"]);
});

test("findings flag small files and deletes from their thresholds on", () => {
  const problems = (small, deletes) => {
    const census = new FileCensus({ "write.target-file-size-bytes": "1600" });
    for (let i = 0; i < 100; i++)
      census.add({ content: 0, record_count: 1000n, file_size_in_bytes: i < small ? 99n : 100n });
    for (let i = 0; i < deletes; i++) census.add({ content: 1 + (i % 2), record_count: 1n, file_size_in_bytes: 1n });
    const all = findings({ properties: {}, spec: specOf("int") }, [manifest([1, 2])], census);
    return all.filter(({ healthy }) => !healthy).map(({ title }) => title);
  };
  assert.deepEqual(problems(9, 9), []);
  assert.deepEqual(problems(10, 10), ["Many small files", "Deletes have built up"]);
});

test("main keeps the first lane, and a branch joins it at their fork", () => {
  const snapshots = [
    [1n, 0n],
    [2n, 1n],
    [3n, 1n],
  ].map(([snapshotId, parentSnapshotId]) => ({ snapshotId, parentSnapshotId, sequenceNumber: snapshotId }));
  assert.deepEqual(
    layOut(snapshots, 2n).map(({ snapshot, ...row }) => [snapshot.snapshotId, row]),
    [
      [3n, { lane: 1, children: [], passing: [], hasParent: true }],
      [2n, { lane: 0, children: [], passing: [1], hasParent: true }],
      [1n, { lane: 0, children: [0, 1], passing: [], hasParent: false }],
    ],
  );
});

test("schemas are compared by column id", () => {
  const schema = (...columns) => ({ fields: columns.map(([id, name, type]) => ({ id, name, type, fields: [] })) });
  const changes = schemaChanges(schema([1, "a", "int"], [2, "b", "int"]), schema([1, "z", "long"], [3, "b", "int"]));
  assert.deepEqual(
    changes.map(({ kind, text }) => `${kind} ${text}`),
    ["changed a → z", "changed z: int → long", "added b int", "dropped b"],
  );
});

test("a shell reads the names in a command as they are", () => {
  const [table, field] = ["s3://lake/a b", "it's $(echo no) `echo no`"];
  const command = rewriteCommand({ table, endpoint: "http://store" }, { sortBy: [field], targetSize: "" });
  const words = execFileSync("sh", ["-c", `printf '%s\\n' ${command}`], { encoding: "utf8" });
  assert.deepEqual(words.trimEnd().split("\n"), [
    "iceplan",
    "rewrite",
    table,
    "--property",
    "s3.endpoint=http://store",
    "--sort-by",
    field,
  ]);
});

test("tables are found in a warehouse, a metadata folder, or loose files", () => {
  const found = (...paths) => findTables(paths.map((path) => [path, null])).locations;
  assert.deepEqual(found("w/b/metadata/v1.metadata.json", "w/a/metadata/v1.metadata.json.gz", "w/c/x.avro"), [
    "folder://w/a",
    "folder://w/b",
  ]);
  assert.deepEqual(found("metadata/v1.metadata.json"), ["folder://metadata"]);
  assert.deepEqual(found("v1.metadata.json"), ["folder://table"]);
});

test("figures do not round to none or all", () => {
  assert.deepEqual([percent(1, 1e6), percent(999, 1000), percent(0, 0), percent(1, 4)], ["<0.1%", ">99%", "0%", "25%"]);
  assert.deepEqual([bytes(1023), bytes(1536n), bytes(null)], ["1023 B", "1.5 KiB", "–"]);
});
