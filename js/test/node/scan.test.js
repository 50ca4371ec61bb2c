import assert from "node:assert/strict";
import { readFile, truncate } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { collect, compileModule, filters, openTable, Runtime, stringifyTask } from "iceplan";
import { AWKWARD, copyOf, ROOT, SAMPLE, SAMPLE_FILES } from "../support/paths.js";
import { contents } from "../support/plans.js";
import { filesOf, memoryStorage } from "../support/stores.js";

const runtime = new Runtime({ shardSize: 1 });
const sample = await runtime.openTable(SAMPLE);
const awkward = await runtime.openTable(AWKWARD);

test("a table describes itself", async () => {
  assert.equal(sample.formatVersion, 2);
  assert.deepEqual(
    sample.spec.fields.map(({ name }) => name),
    ["ts_day", "region"],
  );
  assert.equal(sample.schema.fields.at(-1).name, "device");
  assert.deepEqual(
    sample.refs.map(({ name, type }) => `${type} ${name}`),
    ["branch audit", "branch main", "tag week-1"],
  );
  const history = await collect(sample.history());
  assert.deepEqual(await sample.snapshot(history.at(-1).snapshotId), sample.currentSnapshot);
  const manifests = await collect(sample.manifests(sample.currentSnapshot.snapshotId));
  assert.deepEqual(await collect(sample.manifests()), manifests);
  const data = manifests.filter(({ content }) => content === "data");
  assert.equal(
    data.reduce((sum, m) => sum + m.addedFilesCount + m.existingFilesCount, 0),
    SAMPLE_FILES,
  );
});

test("ids and longs are exact bigints, however small", async () => {
  const snapshots = await collect(awkward.snapshots());
  assert.deepEqual(
    snapshots.map(({ snapshotId }) => snapshotId),
    [7n, 5184430069070270604n],
  );
  const [task, ...others] = await collect(
    awkward
      .newScan()
      .filter(filters.equal("id", 2n ** 53n + 1n))
      .planFiles(),
  );
  assert.deepEqual([task.file.partition, others], [[2n], []]);
  assert.match(stringifyTask(task), /"residual-filter":.*9007199254740993/);
  assert.deepEqual(await collect(awkward.inspect("snapshots").select("snapshot_id").limit(1).rows()), [
    { snapshot_id: 7n },
  ]);
  for (const id of [Number(5184430069070270604n), 2n ** 64n + 7n, "7"]) {
    assert.throws(() => awkward.newScan().useSnapshot(id), { code: "invalid-argument" });
  }
});

test("a number that may have been rounded is refused", () => {
  for (const build of [
    () => filters.equal("id", 2 ** 53),
    () => filters.lessThan(filters.truncate("id", 10), -(2 ** 53)),
    () => filters.in("id", [1, 1e38]),
    () => filters.filterJSON(JSON.parse('{"type":"not","child":{"type":"eq","term":"id","value":9007199254740993}}')),
  ]) {
    assert.throws(build, { code: "invalid-filter", message: /use a bigint/ });
  }
  assert.match(filters.equal("id", 2 ** 53 - 1).json, /:9007199254740991}/);
});

test("a double column takes every large value, as a bigint or as a number", async () => {
  const table = await runtime.openTable(join(ROOT, "testdata/tables/types"));
  for (const value of [BigInt(1e20), Number.MAX_VALUE, -Infinity]) {
    const { filter } = await table.newScan().filter(filters.equal("c_double", value)).resolve();
    assert.equal(Number(JSON.parse(filter.json).value), Number(value));
  }
});

test("__proto__ is a name like any other", async () => {
  assert.equal(Object.getOwnPropertyDescriptor(awkward.properties, "__proto__").value, "<b>bold</b>");
  const rows = await collect(awkward.inspect("partitions").rows());
  assert.deepEqual(rows.flatMap((row) => Object.entries(row.partition)).sort(), [
    ["__proto__", 1n],
    ["__proto__", 2n],
  ]);
});

test("a metadata table is filtered, sorted and narrowed to nested values", async () => {
  const all = await collect(sample.inspect("files").select("partition", "record_count").rows());
  const largest = all
    .filter((row) => row.partition.region === "eu")
    .sort((a, b) => Number(b.record_count - a.record_count))
    .map((row) => ({ record_count: row.record_count, "partition.ts_day": row.partition.ts_day }));
  const inspection = sample
    .inspect("files")
    .filter(filters.equal("partition.region", "eu"))
    .sortBy("record_count:desc");
  const rows = await collect(inspection.select("record_count", "partition.ts_day").limit(3).rows());
  assert.deepEqual(rows, largest.slice(0, 3));
  assert.equal(rows.length, 3);
});

test("months are text when partitions are readable", async () => {
  const table = await openTable(join(ROOT, "testdata/tables/history"));
  const partitions = table.inspect("partitions").filter("partition.day_month IS NOT NULL").limit(1);
  const [{ partition }] = await collect(partitions.rows());
  const text = new Date(Date.UTC(1970, partition.day_month)).toISOString().slice(0, 7);
  assert.equal((await collect(partitions.readablePartitions().rows()))[0].partition.day_month, text);
  const tasks = await collect(table.newScan().readablePartitions().planFiles());
  assert.ok(tasks.some((task) => task.file.partition.includes(text)));
});

test("the order of tasks does not depend on workers, buffers or instances", async () => {
  const alone = await collect(sample.withPolicy({ workers: 1 }).newScan().planFiles());
  assert.equal(alone.length, SAMPLE_FILES);
  assert.deepEqual(await collect(sample.withPolicy({ workers: 4, bufferSize: 50_000 }).newScan().planFiles()), alone);
  assert.deepEqual(await collect(sample.withPolicy({ bufferSize: 1 }).newScan().planFiles()), alone);
  const narrow = await openTable(SAMPLE, { instances: 1, shardSize: 1 });
  assert.deepEqual(await Promise.all([1, 2].map(() => collect(narrow.newScan().planFiles()))), [alone, alone]);
});

test("a refinement leaves the scan that it came from as it was", async () => {
  const all = sample.newScan();
  const tasks = await collect(all.filter("region = 'eu'").planFiles());
  assert.deepEqual(new Set(tasks.map(({ file }) => file.partition[1])), new Set(["eu"]));
  assert.ok(tasks.every(({ residual }) => residual.isAlwaysTrue));
  assert.equal((await contents(all)).length, SAMPLE_FILES);
});

test("builders mean what the same text means", async () => {
  const { and, or, not, equal, greaterThanOrEqual, lessThan, startsWith, notNull, day } = filters;
  const pairs = [
    [and(filters.in("region", new Set(["eu"])), "id > 5"), "region IN ('eu') AND id > 5"],
    [or(not(notNull("device")), startsWith("name", "it's")), "NOT device IS NOT NULL OR name LIKE 'it''s%'"],
    [greaterThanOrEqual("ts", new Date("2024-01-15T01:00:00+01:00")), "ts >= '2024-01-15'"],
    [lessThan("ts", new Date("2024-01-15T10:30:00.250Z")), "ts < '2024-01-15 10:30:00.25'"],
    [equal(day("ts"), "2024-01-15"), "day(ts) = '2024-01-15'"],
    [and(), "true"],
    [or(), "false"],
  ];
  for (const [built, text] of pairs) {
    const resolved = await Promise.all([built, text].map((filter) => sample.newScan().filter(filter).resolve()));
    assert.equal(resolved[0].filter.json, resolved[1].filter.json, text);
  }
});

test("a long list folded in pairs is not deep nesting", async () => {
  const ids = Array.from({ length: 300 }, (_, id) => filters.equal("id", id));
  const scan = awkward.newScan().filter(ids.reduce((a, b) => filters.or(a, b)));
  assert.equal((await contents(scan)).length, 2);
});

test("bytes fit a binary column, and are never compared as text", async () => {
  const table = await runtime.openTable(join(ROOT, "testdata/tables/types"));
  const resolve = (filter) => table.newScan().filter(filter).resolve();
  for (const equal of [
    (column) => filters.equal(column, Uint8Array.of(0x65, 0xff)),
    (column) => `${column} = X'65ff'`,
  ]) {
    assert.equal((await resolve(equal("c_binary"))).filter.text, "c_binary = '65FF'");
    await assert.rejects(resolve(equal("c_string")), { code: "invalid-filter", message: /decode it/ });
  }
});

test("a bad filter says what is wrong", async () => {
  await assert.rejects(sample.newScan().filter("regoin = 'eu'").resolve(), {
    name: "IceplanError",
    code: "invalid-filter",
    message: /regoin/,
  });
  assert.throws(() => filters.equal("id", null), { code: "invalid-filter", message: /isNull/ });
  assert.throws(() => filters.in("region", "eu"), { code: "invalid-filter" });
  assert.throws(() => filters.filterJSON("true,false"), { code: "invalid-filter" });
  assert.throws(() => sample.newScan().filter(undefined), { code: "invalid-filter" });
});

test("an explanation ends where the plan does", async () => {
  const scan = sample.newScan().filter("ts >= '2024-01-20' AND region = 'eu'");
  const [all, few] = [await scan.explain({ maxSkips: Infinity }), await scan.explain({ maxSkips: 2 })];
  assert.deepEqual([all.stages[0].files, all.stages.at(-1).files], [SAMPLE_FILES, (await contents(scan)).length]);
  assert.deepEqual([few.skips, few.skipsOmitted], [all.skips.slice(0, 2), all.skips.length - 2]);
});

test("an explanation lists 100 skips unless it is told otherwise", async () => {
  const { skips, skipsOmitted } = await sample.newScan().filter("id < 0").explain();
  assert.deepEqual([skips.length, skipsOmitted >= SAMPLE_FILES - 100], [100, true]);
});

test("a group opens the files that its tasks open", async () => {
  const groups = await collect(sample.newScan().planTasks());
  assert.ok(groups.some(({ tasks }) => tasks.some(({ deletes }) => deletes.length > 0)));
  for (const { tasks, filesCount } of groups) {
    assert.equal(
      tasks.reduce((sum, task) => sum + task.filesCount, 0),
      filesCount,
    );
  }
});

test("a time is a Date, milliseconds or text", async () => {
  const { timestampMs, snapshotId } = (await collect(sample.history()))[3];
  for (const time of [timestampMs, new Date(timestampMs), new Date(timestampMs).toISOString()]) {
    assert.equal((await sample.newScan().asOfTime(time).snapshot()).snapshotId, snapshotId);
  }
});

test("progress and usage are reported", async () => {
  const seen = {};
  await collect(
    sample.newScan().planFiles({ onProgress: (p) => Object.assign(seen, p), onUsage: (u) => Object.assign(seen, u) }),
  );
  assert.ok(seen.total > 0 && seen.done === seen.total);
  assert.deepEqual([seen.operation, seen.results], ["plan", SAMPLE_FILES]);
  assert.ok(seen.instances > 1 && seen.bytesInflated > 0);
});

test("leaving a stream early gives its instances back", async () => {
  const table = await openTable(SAMPLE, { instances: 3, shardSize: 1 });
  for (let i = 0; i < 4; i++) for await (const _ of table.newScan().planFiles()) break;
  let instances;
  await collect(table.newScan().planFiles({ onUsage: (usage) => ({ instances } = usage) }));
  assert.equal(instances, 3);
});

test("a signal ends a stream with an error, never as if it were whole", async () => {
  const controller = new AbortController();
  const consume = async () => {
    for await (const _ of sample.newScan().planFiles({ signal: controller.signal })) controller.abort();
  };
  await assert.rejects(consume, { code: "canceled" });
});

test("a deadline holds against a store that never answers", async () => {
  const storage = { stuck: { readRange: () => new Promise(() => {}) } };
  await assert.rejects(openTable("stuck://events", { storage, policy: { timeout: 50 } }), {
    code: "timeout",
    message: /policy\.timeout/,
  });
});

test("an error from the caller's own function passes through", async () => {
  const mine = new Error("mine");
  const onProgress = () => {
    throw mine;
  };
  await assert.rejects(collect(sample.newScan().planFiles({ onProgress })), (error) => error === mine);
});

test("a damaged manifest fails the plan and is named", async (t) => {
  const copy = await copyOf(t, SAMPLE);
  const { path, length } = (await collect(sample.manifests()))[5];
  const damaged = join(copy, "metadata", path.split("/").at(-1));
  await truncate(damaged, length - 100);
  const table = await runtime.openTable(copy);
  await assert.rejects(
    collect(table.newScan().planFiles()),
    (error) => error.code === "corrupt" && error.message.includes(damaged),
  );
});

test("an open table outlives its metadata file", async () => {
  const files = await filesOf(SAMPLE, "mem://events");
  const table = await openTable("mem://events", { storage: { mem: memoryStorage(files) }, shardSize: 1 });
  files.delete(table.metadataLocation);
  // Another cap needs another instance, which has not parsed the table.
  assert.equal((await contents(table.withPolicy({ memory: 2 ** 28 }).newScan())).length, SAMPLE_FILES);
});

test("the module can be given as bytes, or compiled", async () => {
  const bytes = await readFile(join(ROOT, "guest/module/iceplan.wasm"));
  for (const module of [bytes, await compileModule(), await WebAssembly.compile(bytes)]) {
    assert.equal((await openTable(SAMPLE, { module })).uuid, sample.uuid);
  }
  const compiled = await compileModule();
  assert.equal(await compileModule(compiled), compiled);
  await assert.rejects(openTable(SAMPLE, { module: join(ROOT, "package.json") }), {
    message: /package\.json: it is not WebAssembly/,
  });
});
