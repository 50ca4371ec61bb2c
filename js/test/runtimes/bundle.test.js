import assert from "node:assert/strict";
import { cp } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT, SAMPLE, SAMPLE_FILES, scratchFolder } from "../support/paths.js";
import { build, run } from "./tools/index.js";

for (const [format, name] of Object.entries({ esm: "app.mjs", cjs: "app.cjs" })) {
  test(`an esbuild bundle for Node, as ${format}, says what to pass and then plans`, async (t) => {
    const folder = await scratchFolder(t);
    const entryPoints = [join(ROOT, "js/test/runtimes/read-only.js")];
    await build({
      entryPoints,
      outfile: join(folder, name),
      bundle: true,
      platform: "node",
      format,
      logLevel: "error",
    });

    const { output } = await run(folder, process.execPath, name, SAMPLE);
    assert.match(output, /^invalid-argument: .* the option "module"/);
    const [, shipped] = /copy node_modules\/iceplan\/(\S+) beside it/.exec(output);
    await cp(join(ROOT, shipped), join(folder, "iceplan.wasm"));

    const second = await run(folder, process.execPath, name, SAMPLE, "iceplan.wasm");
    assert.equal(second.output, `${SAMPLE_FILES} tasks, fewer manifests: true`);
  });
}
