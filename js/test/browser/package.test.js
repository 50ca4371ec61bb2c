import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { after, test } from "node:test";
import { openTable } from "iceplan";
import { startSite } from "../support/browser.js";
import { caseTables, ROOT, SAMPLE, SAMPLE_FILES } from "../support/paths.js";
import { contents } from "../support/plans.js";
import { filesOf, memoryStorage } from "../support/stores.js";

const site = await startSite(join(ROOT, "js/test/browser/page"));
after(site.close);

test("the conformance cases give Java's answers in Chromium", async (t) => {
  const page = await site.visit(t);
  for (const name of await caseTables()) {
    await t.test(name, async () => {
      const jsonl = await readFile(join(ROOT, `testdata/cases/${name}.jsonl`), "utf8");
      const run = async ([name, jsonl]) => {
        globalThis.runtime ??= new iceplan.Runtime({ shardSize: conformance.SHARD_SIZE });
        return conformance.runCases(await runtime.openTable(`/testdata/tables/${name}`), jsonl);
      };
      const { cases, failures } = await page.evaluate(run, [name, jsonl]);
      assert.deepEqual(failures, []);
      assert.ok(cases > 0);
    });
  }
});

test("manifests that a browser deflated are read natively there, and by Node", async (t) => {
  const page = await site.visit(t);
  const { written, inflated, planned } = await page.evaluate(async () => {
    const files = new Map();
    const web = iceplan.httpStorage();
    const keep = async (path, data) => files.set(path, data);
    const readRange = async (path, offset, length, signal) => {
      const data = files.get(path);
      return data
        ? { data: data.subarray(offset, offset + length), size: data.length }
        : web.readRange(path, offset, length, signal);
    };
    const table = await iceplan.openTable("/testdata/tables/sample", {
      storage: { http: { readRange, create: keep, replace: keep } },
    });
    await table.rewriteManifests().execute();
    let inflated;
    const tasks = await iceplan.collect(
      table.newScan().planFiles({ onUsage: (usage) => ({ bytesInflated: inflated } = usage) }),
    );
    return {
      written: Array.from(files, ([path, data]) => [path.split("/").at(-1), [...data]]),
      inflated,
      planned: tasks.length,
    };
  });
  assert.ok(inflated > 0);
  assert.equal(planned, SAMPLE_FILES);

  const files = await filesOf(SAMPLE, "mem://events");
  for (const [name, bytes] of written) files.set(`mem://events/metadata/${name}`, Uint8Array.from(bytes));
  const table = await openTable("mem://events", { storage: { mem: memoryStorage(files) } });
  assert.equal(table.currentSnapshot.operation, "replace");
  assert.deepEqual(await contents(table.newScan()), await contents((await openTable(SAMPLE)).newScan()));
});

test("the memory cap holds in a browser", async (t) => {
  const page = await site.visit(t);
  const { code, memory } = await page.evaluate(async () => {
    const files = [["big/v1.metadata.json", new Blob(["{", " ".repeat(2 ** 26), "}"])]];
    const outcome = {};
    const options = { storage: { folder: iceplan.folderStorage(files) }, policy: { memory: 2 ** 25 } };
    const onUsage = (usage) => Object.assign(outcome, usage);
    await iceplan
      .openTable("folder://big", { ...options, onUsage })
      .catch(({ code }) => Object.assign(outcome, { code }));
    return outcome;
  });
  assert.equal(code, "out-of-memory");
  assert.ok(memory <= 2 ** 25);
});
