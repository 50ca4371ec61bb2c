import assert from "node:assert/strict";
import { test } from "node:test";
import { collect, Runtime, stringifyTask } from "iceplan";
import { SAMPLE } from "../support/paths.js";

const table = await new Runtime().openTable(SAMPLE);

test("residuals have SQL only on request", async () => {
  const scan = table.newScan().filter("region = 'eu' AND user_id > 500");
  const [[plain], [task]] = [await collect(scan.planFiles()), await collect(scan.includeSql().planFiles())];
  assert.equal(plain.residual.sql, "");
  assert.doesNotMatch(stringifyTask(plain), /residual-sql/);
  assert.equal(task.residual.sql, '"user_id" > 500');
  assert.equal(JSON.parse(stringifyTask(task))["residual-sql"], task.residual.sql);
  assert.equal((await scan.includeSql().resolve()).filter.sql, `("region" = 'eu' AND "user_id" > 500)`);
});

test("rows may hold what the builders take", async () => {
  const rows = [
    { ts: new Date("2024-01-20"), id: 2n ** 60n + 1n },
    { ts: "2024-01-20T00:00:00+00:00", id: 2n ** 60n },
    { ts: null, id: 2n ** 60n + 1n },
  ];
  const filter = `ts > '2024-01-15' AND id > ${2n ** 60n}`;
  assert.deepEqual(await table.newScan().matchRows(filter, rows), [true, false, false]);
  assert.deepEqual(await table.newScan().matchRows(filter, []), []);
  await assert.rejects(table.newScan().matchRows(filter, [{ id: 1n }]), /lacks the column ts/);
});
