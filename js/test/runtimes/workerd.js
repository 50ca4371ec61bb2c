// Builds Workers as Wrangler does, and runs them in workerd.

import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { ROOT } from "../support/paths.js";
import { build, Miniflare } from "./tools/index.js";

const EXAMPLE = join(ROOT, "examples/worker");
const config = JSON.parse(await readFile(join(EXAMPLE, "wrangler.json"), "utf8"));

/** `plugins` are esbuild's, and the other options Miniflare's. */
export async function startWorker(main, { plugins = [], ...options } = {}) {
  const { outputFiles } = await build({
    entryPoints: [main],
    bundle: true,
    write: false,
    format: "esm",
    conditions: ["workerd", "worker", "browser"],
    external: ["cloudflare:*", "node:*", "iceplan/iceplan.wasm"],
    plugins,
  });
  const wasm = await readFile(fileURLToPath(import.meta.resolve("iceplan/iceplan.wasm")));
  const worker = new Miniflare({
    host: "127.0.0.1",
    cf: false, // Or it would fetch the content of request.cf from Cloudflare.
    compatibilityDate: config.compatibility_date,
    modulesRoot: "/",
    modules: [
      { type: "ESModule", path: "/worker.js", contents: outputFiles[0].text },
      { type: "CompiledWasm", path: "/iceplan/iceplan.wasm", contents: wasm },
    ],
    ...options,
  });
  await worker.ready;
  return worker;
}

/** Starts examples/worker under its own configuration, with a map from key to bytes in its bucket. */
export async function startExample(tablesUrl, objects, { main = join(EXAMPLE, config.main), ...options }) {
  const [{ binding }] = config.r2_buckets;
  const bindings = { ...config.vars, TABLES_URL: tablesUrl };
  const own = { bindings, r2Buckets: [binding], compatibilityFlags: config.compatibility_flags };
  const worker = await startWorker(main, { ...own, ...options });
  const bucket = await worker.getR2Bucket(binding);
  for (const [key, data] of objects) await bucket.put(key, new Uint8Array(data));
  return worker;
}
