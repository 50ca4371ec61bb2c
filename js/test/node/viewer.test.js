import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { joinNames, splitNames } from "../../viewer/src/address.js";
import { rewriteCommand } from "../../viewer/src/analysis/command.js";
import { csv } from "../../viewer/src/analysis/csv.js";
import { layOut } from "../../viewer/src/analysis/lineage.js";
import { Axis } from "../../viewer/src/analysis/ranges.js";
import { findTables } from "../../viewer/src/folder.js";
import { bytes, causeFirst, percent } from "../../viewer/src/format.js";
import { verify } from "../../viewer/src/worker/upkeep.js";

const specOf = (type) => ({ specId: 0, fields: [{ name: "p", type }] });
const manifest = ([lowerBound, upperBound]) => ({
  content: "data",
  specId: 0,
  length: 2 ** 23,
  partitions: [{ lowerBound, upperBound }],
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

test("CSV quotes text, and keeps a spreadsheet from running it", async () => {
  const rows = [
    ["=1+1", -5],
    ["@x", null],
    ['a "b",\nc', 9007199254740993n],
    [" +1", "-1.50"],
    ["-1+2", "\t"],
  ];
  const lines = [
    '"a","b"',
    `"'=1+1",-5`,
    `"'@x",`,
    '"a ""b"",\nc",9007199254740993',
    `"' +1","-1.50"`,
    `"'-1+2","'\t"`,
  ];
  assert.equal(await csv(["a", "b"], rows).text(), `${lines.join("\r\n")}\r\n`);
});

test("names with commas survive the address", () => {
  const names = ["a,b", "100%2C", "c"];
  assert.deepEqual(splitNames(joinNames(names)), names);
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

test("a message in a row leads with its cause, and its paths lose their folders", () => {
  assert.equal(causeFirst("/a lake/t/m0.avro: the file is empty"), "the file is empty (m0.avro)");
  assert.equal(causeFirst("cannot read s3://b/t/m0.avro: no such file"), "no such file (m0.avro)");
  assert.equal(causeFirst("it lists s3://b/t/a.parquet twice"), "it lists …/a.parquet twice");
  assert.equal(causeFirst("bad filter: a/b"), "bad filter: a/b");
});

test("damage comes first, however many harmless rows were found before it", async () => {
  const found = [...Array(10_000).fill("harmless"), "suspect", "damage"].map((severity) => ({ severity }));
  const { defects, omitted } = await verify({ verify: () => ({ rows: () => found }) }, { snapshot: "" }, {});
  assert.deepEqual(
    defects.slice(0, 3).map(({ severity }) => severity),
    ["damage", "suspect", "harmless"],
  );
  assert.equal(omitted, 2);
});
