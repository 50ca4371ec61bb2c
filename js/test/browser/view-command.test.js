import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { openTable } from "iceplan";
import { launch } from "../support/browser.js";
import { AWKWARD, copyOf, metadataFiles, SAMPLE, scratchFolder } from "../support/paths.js";
import { serve } from "../support/server.js";
import { filesOf, KEYS, mockCatalog, mockS3, vendedTable } from "../support/stores.js";
import {
  assertWarehouse,
  CLEAN_ENV,
  ICEPLAN,
  makeWarehouse,
  startView,
  warehouseRows,
} from "../support/view-command.js";
import { button, SCREENS, settle, show, stat } from "../support/viewer.js";

const browser = await launch();
after(() => browser.close());

/** Opens a page that must not throw, break its content policy, ask another server or send a referrer. */
async function visit(t, address) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()));
  page.on("request", (request) => {
    if (!request.url().startsWith(address) || request.headers().referer) faults.push(request.url());
  });
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  page.setDefaultTimeout(60_000);
  await page.goto(address);
  return page;
}

const link = (page, name) => page.getByRole("link", { name, exact: true });

test("iceplan view on a folder", async (t) => {
  const folder = await makeWarehouse(t);
  const page = await visit(t, await startView(t, [], { cwd: folder }));

  await t.test("shows each table's health, and a failure stops nothing", async () => {
    await settle(page);
    assertWarehouse(await page.evaluate(warehouseRows));
    assert.match(
      await page.getByRole("row", { name: "db/broken" }).textContent(),
      /failed[^/]*truncated[^/]*-m0\.avro/,
    );
  });

  await t.test("switches tables, and keeps working after a reload and Back", async () => {
    await link(page, "raw/<b>&amp; 100%").click();
    assert.equal(await stat(page, "Data files"), "3");
    await show(page, "Warehouse");
    await link(page, "db/events").click();
    await page.reload();
    assert.equal(await stat(page, "Data files"), "434");
    await page.goBack();
    await link(page, "db/events").click();
    for (const screen of SCREENS) {
      await show(page, screen);
      assert.deepEqual(await page.getByRole("alert").allTextContents(), [], screen);
    }
  });

  await t.test("offers a rewrite that runs from any folder", async () => {
    await show(page, "Rewrite");
    const env = { ...CLEAN_ENV, PATH: `${dirname(ICEPLAN)}:${process.env.PATH}` };
    execFileSync("sh", ["-c", await page.locator(".command code").textContent()], { cwd: "/", env, stdio: "pipe" });
    assert.equal((await openTable(join(folder, "db/events"))).currentSnapshot.operation, "replace");
    await button(page, "Refresh").click();
    await page.locator("header", { hasText: "v25.metadata.json" }).waitFor();
  });
});

test("a rewrite that the command line would refuse says so", async (t) => {
  const page = await visit(t, await startView(t, [AWKWARD]));
  assert.equal(await stat(page, "Data files"), "3");
  assert.equal(await link(page, "Warehouse").count(), 0);
  await show(page, "Rewrite");
  await page.getByText("rewrite it through its catalog").waitFor();
});

test("--map-path leads the page to manifests in another folder", async (t) => {
  const [table, moved] = [await copyOf(t, SAMPLE), join(await scratchFolder(t), "moved files")];
  await mkdir(moved);
  for (const name of await metadataFiles(table)) {
    if (name.endsWith(".avro")) await rename(join(table, "metadata", name), join(moved, name));
  }
  const page = await visit(t, await startView(t, [table, "--map-path", `s3://warehouse/db/events/metadata=${moved}`]));
  assert.equal(await stat(page, "Data files"), "434");
});

test("a catalog's vended keys and its token stay in the program", async (t) => {
  const objects = await filesOf(SAMPLE, "db/events");
  const s3 = mockS3(objects);
  const endpoint = await serve(t, s3);
  const table = vendedTable(objects, endpoint).replace('"config":{', '"config":{"s3.path-style-access":"true",');
  const catalog = await serve(t, mockCatalog(table, "test-token"));
  const address = await startView(t, ["db.events", "--catalog", catalog, "--property", "token=test-token"]);
  const page = await visit(t, address);
  assert.equal(await stat(page, "Data files"), "434");

  await show(page, "Rewrite");
  assert.match(
    await page.locator(".command code").textContent(),
    RegExp(`^iceplan rewrite db.events --catalog ${catalog}`),
  );
  await page.getByText("Add --property token").waitFor();
  for (const path of ["api/session", "api/tables", "api/table?table=db.events"]) {
    const reply = await (await fetch(address + path)).text();
    assert.match(reply, /db[./]events/);
    for (const secret of ["test-token", ...Object.values(KEYS)]) assert.ok(!reply.includes(secret), path);
  }
});

test("on a copy whose summary is wrong, the page says only what it knows", async (t) => {
  const folder = await makeWarehouse(t);
  const file = join(folder, "db/events/metadata/v24.metadata.json");
  const json = await readFile(file, "utf8");
  const claim = (files) => writeFile(file, json.replace(/("total-data-files"\s*:\s*)"434"/g, `$1"${files}"`));
  await claim(868);
  const page = await visit(t, await startView(t, [folder]));
  await settle(page);
  assertWarehouse(await page.evaluate(warehouseRows));
  assert.match(await page.getByRole("row", { name: "db/events" }).locator(".warning").textContent(), /868/);

  // A rewrite refuses a count that is too high, and mends one that is too low.
  await claim(433);
  await link(page, "db/events").click();
  assert.match(await page.locator("[data-severity=low] code").first().textContent(), /^iceplan rewrite '.*db\/events'/);
  await show(page, "Rewrite");
  await page.getByText("It would also mend the table's counts.").waitFor();
  const remarks = await page.locator(".remarks").textContent();
  assert.match(remarks, /cannot tell whether it is a copy/);
  assert.doesNotMatch(remarks, /synced|record-opened-path/);

  for (const name of ["raw/empty", "db/broken"]) {
    await show(page, "Warehouse");
    await link(page, name).click();
    await show(page, "Rewrite");
    await page.locator(".stats, .problem").waitFor();
    assert.equal(await page.locator(".command").count(), 0, name);
  }
});

test("Refresh says that iceplan view may have stopped", async (t) => {
  const page = await visit(t, await startView(t, [AWKWARD]));
  await settle(page);
  await page.route("**/worker.js", (route) => route.abort("connectionrefused"));
  await button(page, "Refresh").click();
  assert.match(await page.getByRole("alert").textContent(), /iceplan view may no longer be running/);
});
