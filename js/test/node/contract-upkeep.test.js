import assert from "node:assert/strict";
import { test } from "node:test";
import { collect, Runtime } from "iceplan";
import { contract } from "../support/contract.js";
import { SAMPLE } from "../support/paths.js";

const table = await new Runtime().openTable(SAMPLE);

contract("upkeep", async (c) => {
  const camel = ([name, value]) => [name.replace(/-(.)/, (_, letter) => letter.toUpperCase()), value];
  let inspection = table[c.do](Object.fromEntries(Object.entries(c.options ?? {}).map(camel)));
  if (c.ref) inspection = inspection.useRef(c.ref);
  if (c.filter) inspection = inspection.filter(c.filter);
  if (c.error) return assert.rejects(collect(inspection.rows()), { code: c.error });

  const rows = await collect(inspection.rows());
  const texts = (row, i) => Object.fromEntries(Object.keys(c.rows[i] ?? {}).map((name) => [name, String(row[name])]));
  assert.deepEqual(rows.map(texts), c.rows);
});

test("the ends of a diff may be an id and a Date", async () => {
  const [first, , third] = await collect(table.snapshots());
  const diff = table.diff({ from: first.snapshotId, to: new Date(third.timestampMs) }).limit(2);
  const ends = (await collect(diff.rows())).map((row) => row.snapshot_id);
  assert.deepEqual(ends, [first.snapshotId, third.snapshotId]);
});

test("a mistyped option is no default", () => {
  for (const call of [
    () => table.verify({ data_files: true }),
    () => table.diff("2024-01-12"),
    () => table.health({ worst: 1.5 }),
  ]) {
    assert.throws(call, { code: "invalid-argument" });
  }
});
