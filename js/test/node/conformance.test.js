import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { collect, NAMED_PLACES, Runtime, stringifyTask } from "iceplan";
import { mismatch, Partial, runCases, SHARD_SIZE } from "../support/conformance.js";
import { caseTables, ROOT } from "../support/paths.js";

const runtime = new Runtime({ shardSize: SHARD_SIZE });
const indexed = new Runtime({ shardSize: SHARD_SIZE, indexSize: 16 * 2 ** 20 });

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

  test(`the scans of ${name} give them while building the index, and from it`, async () => {
    const table = await indexed.openTable(join(ROOT, "testdata/tables", name));
    const lines = (await readFile(join(ROOT, `testdata/cases/${name}.jsonl`), "utf8")).trim().split("\n");
    for (const [i, line] of lines.filter((line) => !JSON.parse(line).inspect).entries()) {
      // Under an allow-list of its own, each case starts with no blobs.
      const apart = table.withPolicy({ readable: [NAMED_PLACES, `unused://${i}`] });
      for (const pass of ["building", "indexed"]) assert.deepEqual((await runCases(apart, line)).failures, [], pass);
    }
  });
}

test("changelogs with row deletes are the difference of Java's plans", async () => {
  const table = await runtime.openTable(join(ROOT, "testdata/tables/upgraded"));
  const jsonl = await readFile(join(ROOT, "testdata/row-deletes/upgraded.jsonl"), "utf8");
  assert.deepEqual((await runCases(table, jsonl)).failures, []);

  const tasks = await collect(table.newIncrementalChangelogScan().rowDeletes().planFiles());
  assert.ok(tasks.some((task) => task.addedDeletes.length > 0));
  for (const task of tasks) {
    const { "delete-files": deletes, "added-delete-files": added } = JSON.parse(stringifyTask(task));
    assert.equal(added?.length, task.addedDeletes.length || undefined);
    assert.equal(task.filesCount, 1 + deletes.length + task.addedDeletes.length);
  }
});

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
