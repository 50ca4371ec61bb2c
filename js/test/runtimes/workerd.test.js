import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { after, test } from "node:test";
import { contract } from "../support/contract.js";
import { httpCases } from "../support/http-cases.js";
import { caseTables, ROOT, SAMPLE_FILES } from "../support/paths.js";
import { listen, staticFiles } from "../support/server.js";
import { startWorker } from "./workerd.js";

const WORKER = join(ROOT, "js/test/runtimes/worker");
const server = await listen(staticFiles(ROOT));
const TABLES = `${server.origin}/testdata/tables`;

/** What Node's contract tests get for the imports that a Worker cannot serve. */
const STAND_INS = {
  iceplan: 'export * from "./iceplan.js";',
  "../support/contract.js": 'export * from "./contract.js";',
  "../support/paths.js": `export const SAMPLE = "${TABLES}/sample", SAMPLE_FILES = ${SAMPLE_FILES}, scratchFolder = null;`,
  "./server.js": "export const sendRange = null;",
  "node:test": "export function test() {}",
  "node:fs/promises": "export let mkdir, readdir, readFile, symlink, writeFile;",
};

const standIns = {
  name: "stand-ins",
  setup(build) {
    build.onResolve({ filter: /./ }, ({ path, importer }) => {
      const fromNodeTest = /\/(node\/contract-\w+\.test|support\/stores)\.js$/.test(importer);
      return fromNodeTest && path in STAND_INS ? { path, namespace: "stand-in" } : undefined;
    });
    build.onLoad({ filter: /./, namespace: "stand-in" }, ({ path }) => ({
      contents: STAND_INS[path],
      resolveDir: WORKER,
    }));
  },
};

const worker = await startWorker(join(WORKER, "main.js"), {
  plugins: [standIns],
  // For node:assert. The example shows that the package needs no such flag.
  compatibilityFlags: ["nodejs_compat"],
  r2Buckets: ["LAKE"],
});
after(() => Promise.all([worker.dispose(), server.close()]));

async function inWorker(name, argument) {
  const response = await fetch(new URL(name, await worker.ready), { method: "POST", body: JSON.stringify(argument) });
  return response.ok ? response.json() : assert.fail(await response.text());
}

/** Returns a function that makes calls on a client in the Worker. */
function connect(kind, c) {
  const id = crypto.randomUUID();
  return async (call) => {
    const { error, message, ...result } = await inWorker("call", { id, kind, c, call, now: Date.now() });
    return { ...result, error: error && { code: error, message } };
  };
}

const CASES = [...(await caseTables()).map((name) => ["cases", name]), ["row-deletes", "upgraded"]];
for (const [folder, name] of CASES) {
  test(`${folder}/${name} gives Java's answers in workerd`, async () => {
    const jsonl = await readFile(join(ROOT, `testdata/${folder}/${name}.jsonl`), "utf8");
    const { cases, failures } = await inWorker("cases", { location: `${TABLES}/${name}`, jsonl });
    assert.deepEqual(failures, []);
    assert.ok(cases > 0);
  });
}

for (const file of ["filters", "guard", "index", "policy", "upkeep"]) {
  contract(file, (c, t) => {
    if (c.steps?.some(({ step }) => step?.[0] === "spill")) return t.skip("A Worker has no disk to spill to.");
    if (c.limit === "bytes-inflated") return t.skip("On the web, the module inflates blocks as small as these itself.");
    return inWorker("contract", { file, c });
  });
}
for (const kind of ["store", "catalog"]) httpCases(`${kind}-`, (c) => connect(kind, c));

test("an imported module is stopped at the cap, and not after passing it", async () => {
  const cap = 2 ** 25;
  const { error, message, used } = await inWorker("overTheCap", cap);
  assert.equal(error, "out-of-memory");
  assert.match(message, /policy\.memory/);
  assert.ok(used > 0 && used <= cap, `it used ${used} bytes`);
});

test("a cap below the module's first size is out of memory", async () => {
  assert.equal((await inWorker("overTheCap", 2 ** 16)).error, "out-of-memory");
});

test("without a module, the error says what to import", async () => {
  const { error, message } = await inWorker("withoutModule", `${TABLES}/sample`);
  assert.equal(error, "invalid-argument");
  assert.match(message, /import module from "iceplan\/iceplan\.wasm"/);
});

test("r2Storage reads ranges, and tells a missing file from a missing bucket", async () => {
  const bucket = await worker.getR2Bucket("LAKE");
  await bucket.put("a b/%41", "0123456789");
  await bucket.put("empty", "");
  const r2 = connect("r2");
  const read = async (path, offset, length) => {
    const { data, size, error } = await r2({ do: "read", path, offset, length });
    return error?.code ?? [data, size];
  };
  assert.deepEqual(await read("s3://lake/a b/%41", 2, 3), ["234", 10]);
  assert.deepEqual(await read("s3://lake/a b/%41", 8, 100), ["89", 10]);
  assert.deepEqual(await read("s3://lake/a b/%41", 0, 0), ["", 10]);
  assert.deepEqual(await read("s3://lake/a b/%41", 10, 1), ["", 10]);
  assert.deepEqual(await read("s3://lake/a b/%41", 11, 1), ["", 10]);
  assert.deepEqual(await read("s3://lake/empty", 0, 1), ["", 0]);
  assert.equal(await read("s3://lake/missing", 0, 1), "not-found");
  assert.equal(await read("s3://lake/missing", 0, 0), "not-found");
  assert.equal(await read("s3://pond/empty", 0, 1), "unsupported");
});

test("r2Storage lists the files directly in a folder, over several pages", async () => {
  const names = Array.from({ length: 1001 }, (_, i) => String(i)).sort();
  await inWorker("fill", [...names.map((name) => `many/${name}`), "many/", "many/below/0", "manyfold"]);
  assert.deepEqual((await connect("r2")({ do: "list", path: "s3://lake/many" })).names, names);
});
