// Deno and Bun have node:test, so they run Node's own test files.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { ROOT, SAMPLE, SAMPLE_FILES } from "../support/paths.js";
import { BUN, DENO, run } from "./tools/index.js";

const FILES = readdirSync(join(ROOT, "js/test/node"))
  .filter((name) => /^(conformance\.|contract-)/.test(name))
  .map((name) => `./js/test/node/${name}`);

// Much of their time is spent waiting between retries.
describe("the shared cases and the contract", { concurrency: true }, () => {
  test("pass in Deno", async (t) => {
    // Making a symbolic link, as some cases do, needs leave to read and write anywhere.
    const permissions = ["--allow-read", "--allow-write", "--allow-env", "--allow-net=127.0.0.1"];
    const { ok, output } = await run(ROOT, DENO, "test", "--no-check", "--no-lock", ...permissions, ...FILES);
    assert.ok(ok, output);
    t.diagnostic(/^ok \| \d{3,} passed.*/m.exec(output)[0]);
  });

  test("pass in Bun", async (t) => {
    const { ok, output } = await run(ROOT, BUN, "test", "--no-install", "--timeout=120000", ...FILES);
    assert.ok(ok, output);
    t.diagnostic(/^ *\d{3,} pass$/m.exec(output)[0]);
  });
});

for (const permission of ["--allow-read", `--allow-read=${SAMPLE},${join(ROOT, "guest/module")}`]) {
  test(`a plan and a dry run in Deno need only ${permission.replaceAll(ROOT, "")}`, async () => {
    const { output } = await run(ROOT, DENO, "run", "--no-lock", permission, "js/test/runtimes/read-only.js", SAMPLE);
    assert.equal(output, `${SAMPLE_FILES} tasks, fewer manifests: true`);
  });
}
