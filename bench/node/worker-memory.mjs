// Measures the memory of examples/worker in workerd while it streams a table's plan, and prints it as JSON.

import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { fetchWithSockets } from "../../js/test/runtimes/tools/index.js";
import { startExample } from "../../js/test/runtimes/workerd.js";
import { listen, staticFiles } from "../../js/test/support/server.js";
import { filesOf } from "../../js/test/support/stores.js";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    filter: { type: "string", default: "true" },
    from: { type: "string", default: "r2" },
    runs: { type: "string", default: "3" },
  },
});
if (positionals.length !== 1 || !["r2", "http"].includes(values.from)) {
  console.error("usage: worker-memory.mjs TABLE [--filter TEXT] [--from r2|http] [--runs N]");
  process.exit(2);
}
const [table] = positionals;

const files = staticFiles(table);
const server = await listen((request, response) =>
  files({ headers: request.headers, url: request.url.replace("/t/", "/") }, response),
);
const objects = values.from === "r2" ? await filesOf(table, "t") : [];
let log = "";
function handleRuntimeStdio(stdout, stderr) {
  stdout.on("data", (text) => {
    log += text;
  });
  stderr.pipe(process.stderr);
}
const main = fileURLToPath(new URL("distant-bucket.mjs", import.meta.url));
const worker = await startExample(server.origin, objects, { main, inspectorPort: 0, handleRuntimeStdio });
try {
  const heapUsage = await inspect(worker);
  const samples = [];
  let tasks;
  for (let run = 0; run < Number(values.runs); run++) {
    const planning = plan();
    const ended = planning.then(() => true);
    do samples.push(await heapUsage());
    while (!(await Promise.race([ended, setTimeout(5, false)])));
    tasks = await planning;
  }
  // V8 does not count a module's memory among the buffers. The example logs it, and it never shrinks.
  const sizes = Array.from(log.matchAll(/"memory":(\d+)/g), ([, bytes]) => Number(bytes));
  if (sizes.length === 0) throw new Error("the Worker logged no usage");
  const module = Math.max(...sizes);
  const peak = (size) => samples.reduce((most, sample) => Math.max(most, size(sample)), 0);
  const buffers = peak((sample) => sample.backingStorageSize);
  const buffersAndHeap = peak((sample) => sample.backingStorageSize + sample.usedSize);
  const bytes = { module, buffers, "module-and-buffers": module + buffers, "with-heap": module + buffersAndHeap };
  const mib = Object.fromEntries(Object.entries(bytes).map(([name, size]) => [name, Math.ceil(size / 2 ** 20)]));
  console.log(JSON.stringify({ tasks, samples: samples.length, "peak-mib": mib }));
} finally {
  await Promise.all([worker.dispose(), server.close()]);
}

/** Returns a function that asks V8 what the Worker's isolate holds, garbage included. */
async function inspect(worker) {
  const url = new URL("/core:user:", await worker.getInspectorURL());
  url.protocol = "http:";
  const { webSocket } = await fetchWithSockets(url, { headers: { upgrade: "websocket" } });
  webSocket.accept();
  return async () => {
    webSocket.send(JSON.stringify({ id: 1, method: "Runtime.getHeapUsage" }));
    for (;;) {
      const [{ data }] = await once(webSocket, "message");
      const { id, result } = JSON.parse(data);
      if (id) return result;
    }
  };
}

/** Returns how many tasks a whole plan has. */
async function plan() {
  const url = new URL(`/${values.from}/t?${new URLSearchParams({ filter: values.filter })}`, await worker.ready);
  const lines = (await (await fetch(url)).text()).trim().split("\n");
  if (lines.at(-1) !== '{"done":true}') throw new Error(`the plan failed: ${lines.at(-1)}`);
  return lines.length - 1;
}
