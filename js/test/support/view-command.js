import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { cp, truncate } from "node:fs/promises";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { AWKWARD, metadataFiles, ROOT, SAMPLE, scratchFolder } from "./paths.js";

export const ICEPLAN = join(ROOT, "bin/iceplan");

/** No SDK may look for the credentials of this machine or of its user. */
export const CLEAN_ENV = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(AWS_|ICEPLAN_(CATALOG|PROP))/.test(name))),
  AWS_EC2_METADATA_DISABLED: "true",
  AWS_CONFIG_FILE: "/dev/null",
  AWS_SHARED_CREDENTIALS_FILE: "/dev/null",
};

/** Runs `iceplan view` for the length of a test, and returns the address that it prints. */
export async function startView(t, args, options = {}) {
  assert.ok(existsSync(ICEPLAN), "these tests need bin/iceplan: run make build");
  const stdio = ["ignore", "pipe", "inherit"];
  const child = spawn(ICEPLAN, ["view", "--no-browser", ...args], { env: CLEAN_ENV, stdio, ...options });
  const ended = once(child, "exit");
  t.after(async () => {
    child.kill();
    assert.deepEqual(await ended, [0, null]);
  });
  for await (const line of createInterface(child.stdout)) return line;
  assert.fail("iceplan view printed no address");
}

/** Makes a folder of four tables, of which `db/broken` has a cut manifest. */
export async function makeWarehouse(t) {
  const folder = join(await scratchFolder(t), "lake's files");
  const empty = join(ROOT, "testdata/tables/empty");
  const tables = { "db/events": SAMPLE, "db/broken": AWKWARD, "raw/<b>&amp; 100%": AWKWARD, "raw/empty": empty };
  for (const [name, table] of Object.entries(tables)) await cp(table, join(folder, name), { recursive: true });
  const manifest = (await metadataFiles(AWKWARD)).find((name) => name.endsWith("-m0.avro"));
  await truncate(join(folder, "db/broken/metadata", manifest), 500);
  return folder;
}

/** In a page, gives each row of the warehouse as its table, its health and its data files. */
export function warehouseRows() {
  return Array.from(document.querySelectorAll(".tables tbody tr"), ({ cells: [name, health, files] }) => [
    name.textContent,
    health.querySelector(".badge").textContent,
    files.textContent,
  ]);
}

/** What `warehouseRows` gives for `makeWarehouse`. The sample's two late manifests overlap the others. */
export function assertWarehouse(rows) {
  assert.deepEqual(
    rows.map(([name, , files]) => [name, files]),
    [
      ["db/broken", ""],
      ["db/events", "434"],
      ["raw/<b>&amp; 100%", "3"],
      ["raw/empty", "0"],
    ],
  );
  assert.equal(rows[0][1], "failed");
  assert.match(rows[1][1], /low|medium|high/);
  assert.equal(rows[3][1], "ok");
}
