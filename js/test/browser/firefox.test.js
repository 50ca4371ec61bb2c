// The main paths in a stock Firefox, which Playwright cannot drive.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import puppeteer from "puppeteer-core";
import { build } from "vite";
import { onPath } from "../support/browser.js";
import { ROOT, SAMPLE, scratchFolder } from "../support/paths.js";
import { listen, serve, staticFiles } from "../support/server.js";
import { CORS } from "../support/stores.js";
import { assertWarehouse, makeWarehouse, startView, warehouseRows } from "../support/view-command.js";
import { hash, SCREENS } from "../support/viewer.js";

const executablePath = process.env.FIREFOX ?? onPath(["firefox-esr", "firefox"]);
assert.ok(executablePath, "these tests need Firefox on PATH, or its path in FIREFOX");

// Puppeteer's profile turns off updates, telemetry and most services. Whatever is left meets this proxy.
const nowhere = await listen((_, response) => response.writeHead(403).end());
const port = Number(new URL(nowhere.origin).port);
const browser = await puppeteer.launch({
  browser: "firefox",
  executablePath,
  extraPrefsFirefox: {
    "app.update.enabled": false,
    "datareporting.policy.dataSubmissionEnabled": false,
    "toolkit.telemetry.enabled": false,
    "network.captive-portal-service.enabled": false,
    "network.connectivity-service.enabled": false,
    "network.dns.disablePrefetch": true,
    "network.trr.mode": 5,
    "network.proxy.type": 1,
    "network.proxy.failover_direct": false,
    "network.proxy.allow_bypass": false,
    "network.proxy.http": "127.0.0.1",
    "network.proxy.http_port": port,
    "network.proxy.ssl": "127.0.0.1",
    "network.proxy.ssl_port": port,
  },
});
after(async () => {
  await browser.close();
  nowhere.close();
});

async function visit(t, address) {
  const page = await browser.newPage();
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  t.after(async () => {
    await page.close();
    assert.deepEqual(errors, []);
  });
  page.setDefaultTimeout(60_000);
  await page.setViewport({ width: 1280, height: 800 });
  await page.goto(address);
  await settle(page);
  return page;
}

async function settle(page) {
  await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
  await page.waitForFunction(
    () => document.querySelector(".screen > *") && !document.querySelector("[aria-busy=true], .placeholder"),
  );
}

async function follow(page, scope, text) {
  await page.locator(`${scope} a::-p-text(${text})`).click();
  await settle(page);
}

const texts = (page, selector) => page.$$eval(selector, (found) => found.map(({ textContent }) => textContent));

/** The figure is from testdata/README.md. */
async function assertSampleOnEveryScreen(page) {
  for (const screen of SCREENS) {
    await follow(page, "nav", screen);
    assert.deepEqual(await texts(page, "nav [aria-current]"), [screen]);
    assert.deepEqual(await texts(page, "[role=alert]"), [], screen);
    if (screen === "Overview") assert.ok((await texts(page, ".stat strong")).includes("434"));
  }
}

test("iceplan view shows a warehouse and a table, also after a reload and Back", async (t) => {
  const page = await visit(t, await startView(t, [await makeWarehouse(t)]));
  assertWarehouse(await page.evaluate(warehouseRows));
  await follow(page, "main", "db/events");
  await page.reload();
  await settle(page);
  await page.evaluate(() => history.back());
  await follow(page, ".tables", "db/events");
  await assertSampleOnEveryScreen(page);
});

test("the static site plans the sample, and a table on another origin", async (t) => {
  const outDir = await scratchFolder(t);
  await build({ root: join(ROOT, "js/viewer"), logLevel: "error", build: { outDir } });
  const origin = await serve(t, staticFiles(outDir));
  const sample = await visit(t, origin);
  assert.equal((await texts(sample, ".funnel tbody td:nth-of-type(2)"))[0], "434");

  const table = await serve(t, staticFiles(SAMPLE, { headers: CORS }));
  const page = await visit(t, `${origin}/${hash({ screen: "query", table, filter: "region = 'nowhere'" })}`);
  const files = await texts(page, ".funnel tbody td:nth-of-type(2)");
  assert.deepEqual([files[0], files.at(-1)], ["434", "0"]);
});
