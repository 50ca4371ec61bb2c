import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { Runtime } from "iceplan";
import { mismatch, Partial, runCases, SHARD_SIZE } from "../support/conformance.js";
import { caseTables, ROOT } from "../support/paths.js";

const runtime = new Runtime({ shardSize: SHARD_SIZE });

for (const name of await caseTables()) {
  test(`the cases of ${name} give Java's answers`, async () => {
    const table = await runtime.openTable(join(ROOT, "testdata/tables", name));
    const { cases, failures } = await runCases(
      table,
      await readFile(join(ROOT, `testdata/cases/${name}.jsonl`), "utf8"),
    );
    assert.deepEqual(failures, []);
    assert.ok(cases > 0);
  });
}

test("the comparison tells near misses apart", () => {
  assert.equal(mismatch("9007199254740993", 9007199254740993n), "");
  assert.equal(mismatch({ a: "NaN" }, new Partial({ a: Number.NaN, b: 1 })), "");
  const misses = [
    ["9007199254740993", 9007199254740992n],
    [-0, 0],
    [null, 0],
    [1, "1"],
    [[1], [1, 2]],
    [{ a: 1 }, { a: 1, b: 2 }],
    [{ a: null }, new Partial({})],
  ];
  for (const [want, got] of misses) assert.notEqual(mismatch(want, got), "");
});
