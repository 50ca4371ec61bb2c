import assert from "node:assert/strict";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { after, test } from "node:test";
import { startSite } from "../support/browser.js";
import { AWKWARD, copyOf, ROOT, SAMPLE } from "../support/paths.js";
import { serve, staticFiles } from "../support/server.js";
import { CORS, filesOf, mockCatalog, mockS3, vendedTable } from "../support/stores.js";
import { assertWarehouse, makeWarehouse, warehouseRows } from "../support/view-command.js";
import { addressOf, button, drop, fillDialog, hash, settle, show, stat } from "../support/viewer.js";

const site = await startSite(join(ROOT, "js/viewer"));
after(site.close);

const link = (page, name) => page.getByRole("link", { name, exact: true });
const names = async (page) => (await page.evaluate(warehouseRows)).map(([name]) => name);

test("a dropped warehouse is searched and sorted, and its tables open without another drop", async (t) => {
  const page = await site.visit(t);
  await drop(page, await makeWarehouse(t));
  await link(page, "db/events").waitFor();
  await settle(page);
  assertWarehouse(await page.evaluate(warehouseRows));

  await button(page, "Data files").click();
  assert.deepEqual(await names(page), ["db/events", "raw/<b>&amp; 100%", "raw/empty", "db/broken"]);
  await page.getByLabel("Search the tables").fill("OVERLAPPING db");
  assert.deepEqual(await names(page), ["db/events"]);
  await link(page, "db/events").click();
  assert.equal(await stat(page, "Data files"), "434");

  await page.goBack();
  await page.getByLabel("Search the tables").waitFor();
  assert.deepEqual(await names(page), ["db/events"]);
  await page.getByLabel("Search the tables").fill("100%");
  await link(page, "raw/<b>&amp; 100%").click();
  assert.equal(await stat(page, "Data files"), "3");

  await show(page, "Warehouse");
  await page.setViewportSize({ width: 390, height: 700 });
  await page.getByLabel("Search the tables").fill("");
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
});

test("a REST catalog of 1,000 tables is browsed, canceled and continued", async (t) => {
  const objects = await filesOf(SAMPLE, "db/events");
  const events = mockCatalog(vendedTable(objects, await serve(t, mockS3(objects))), "test-token");
  const identifiers = Array.from({ length: 1000 }, (_, i) => ({ namespace: ["db"], name: i ? `t${i}` : "events" }));
  let stalled = true;
  const catalog = await serve(t, (request, response) => {
    const reply = (body) =>
      response.writeHead(200, { ...CORS, "access-control-max-age": "60" }).end(JSON.stringify(body));
    const { pathname, searchParams } = new URL(request.url, "http://localhost");
    if (pathname === "/v1/main/namespaces") return reply({ namespaces: searchParams.has("parent") ? [] : [["db"]] });
    if (pathname === "/v1/main/namespaces/db/tables") return reply({ identifiers });
    if (!stalled || !/\/t\d+$/.test(pathname)) events(request, response);
  });
  const page = await site.visit(t);
  await fillDialog(page, "REST catalog", { "Catalog URI": catalog, "Bearer token": "test-token" });
  await page.getByText("Checked 1 of 1,000 tables").waitFor();
  await button(page, "Cancel").click();
  await button(page, "Continue").waitFor();
  stalled = false;
  await button(page, "Continue").click();
  await page.getByText(/^\d{2,} failed$/).waitFor();
  assert.equal((await names(page)).length, 200);
  await link(page, "db.events").click();
  assert.equal(await stat(page, "Data files"), "434");
});

test("another folder of the same name opens at its own current snapshot", async (t) => {
  const page = await site.visit(t);
  const [first, second] = [await copyOf(t, AWKWARD), await copyOf(t, SAMPLE)];
  const past = hash({ screen: "overview", table: "folder://events", snapshot: "5184430069070270604" });
  await page.goto(`${site.origin}/${past}`);
  await page.getByText("drop it here again").waitFor();
  await drop(page, first);
  await stat(page, "Data files");
  assert.equal(addressOf(page).get("snapshot"), "5184430069070270604", "a link keeps its view");

  await drop(page, second);
  await page.locator("header", { hasText: "v24.metadata.json" }).waitFor();
  assert.equal(await stat(page, "Data files"), "434");
  assert.equal(addressOf(page).get("snapshot"), null);
});

/** Many servers add headers only to a success. */
function corsOnSuccess(folder) {
  const files = staticFiles(folder, { headers: CORS });
  return (request, response) => {
    const writeHead = response.writeHead.bind(response);
    response.writeHead = (status, headers) => writeHead(status, status === 404 ? {} : headers);
    files(request, response);
  };
}

test("a URL with no version hint says what to give instead", async (t) => {
  const copy = await copyOf(t, SAMPLE);
  await rm(join(copy, "metadata/version-hint.text"));
  for (const handler of [staticFiles(copy, { headers: CORS }), corsOnSuccess(copy)]) {
    const table = await serve(t, handler);
    const page = await site.visit(t, hash({ table }));
    assert.match(
      await page.getByRole("alert").textContent(),
      /version-hint\.text.*give the URL of the newest \.metadata\.json/,
    );
    await fillDialog(page, "URL", { "Table URL": `${table}/metadata/v24.metadata.json` });
    assert.equal(await stat(page, "Data files"), "434");
  }
});

test("a server whose 404s lack CORS headers is read, with a warning", async (t) => {
  const page = await site.visit(t, hash({ table: await serve(t, corsOnSuccess(SAMPLE)) }));
  assert.equal(await stat(page, "Data files"), "434");
  await page.getByText("without CORS headers, which was taken for a 404").waitFor();
});

test("a URL with a leading space opens, and its rewrite is read-only", async (t) => {
  const table = await serve(t, staticFiles(SAMPLE, { headers: CORS }));
  const page = await site.visit(t, hash({ table: ` ${table}` }));
  assert.equal(await stat(page, "Data files"), "434");
  await fillDialog(page, "URL", { "Table URL": ` ${table}/ ` });
  assert.equal(addressOf(page).get("table"), `${table}/`);

  await show(page, "Rewrite");
  await page.getByText("opened over HTTP is read-only").waitFor();
  assert.equal(await page.locator(".command").count(), 0);
});
