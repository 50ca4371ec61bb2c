import assert from "node:assert/strict";
import { after, test } from "node:test";
import { collect, openTable, stringifyTask } from "iceplan";
import { ROOT, SAMPLE, SAMPLE_FILES } from "../support/paths.js";
import { listen, staticFiles } from "../support/server.js";
import { filesOf } from "../support/stores.js";
import { startExample } from "./workerd.js";

const FILTER = "ts >= '2024-01-20' AND region = 'eu'";

const objects = await filesOf(SAMPLE, "db/events");
for (const [key, data] of await filesOf(SAMPLE, "db/unhinted")) {
  if (!key.endsWith("version-hint.text")) objects.set(key, data);
}
for (const [key, data] of await filesOf(SAMPLE, "db/damaged")) {
  objects.set(key, key.endsWith("-m0.avro") ? data.subarray(0, 100) : data);
}
const files = staticFiles(ROOT);
let onRequest = () => {};
const server = await listen(async (request, response) => {
  await onRequest(request);
  return files(request, response);
});
const handleRuntimeStdio = (stdout, stderr) => [stdout.resume(), stderr.pipe(process.stderr)];
const worker = await startExample(`${server.origin}/testdata/tables`, objects, { handleRuntimeStdio });
after(() => Promise.all([worker.dispose(), server.close()]));

const origin = await worker.ready;
const get = (path, init) => fetch(new URL(path, origin), init);
const linesOf = async (path) => (await (await get(path)).text()).trim().split("\n");

for (const path of ["/r2/db/events", "/r2/db/unhinted", "/http/sample"]) {
  test(`the example Worker plans ${path} as Node does`, async () => {
    const tasks = await collect((await openTable(SAMPLE)).newScan().filter(FILTER).planFiles());
    assert.ok(tasks.length > 0 && tasks.length < SAMPLE_FILES);
    assert.deepEqual(await linesOf(`${path}?filter=${FILTER}`), [...tasks.map(stringifyTask), '{"done":true}']);
  });
}

test("it gives a failure its status, or its last line", async () => {
  assert.equal((await get("/r2/db/missing")).status, 404);
  assert.equal((await get("/r2/db/events?filter=nothing=1")).status, 400);
  assert.equal(JSON.parse((await linesOf("/r2/db/damaged")).at(-1)).error, "corrupt");
});

test("requests that come together take turns", async () => {
  const plans = await Promise.all(["/r2/db/events", "/http/sample", "/r2/db/events", "/http/sample"].map(linesOf));
  for (const lines of plans) assert.equal(lines.length, SAMPLE_FILES + 1);
});

for (const ending of [".metadata.json", "-m0.avro"]) {
  test(`a client that leaves while a ${ending} is read does not keep the instance`, async () => {
    const client = new AbortController();
    onRequest = async ({ url }) => {
      if (!url.endsWith(ending)) return;
      onRequest = () => {};
      client.abort();
      await get("/"); // By now the Worker has seen it leave.
    };
    const left = get("/http/sample", { signal: client.signal }).then((response) => response.text());
    await assert.rejects(left, { name: "AbortError" });
    assert.equal((await linesOf("/http/sample")).length, SAMPLE_FILES + 1);
  });
}
