import assert from "node:assert/strict";
import { mkdir, readFile, truncate, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { after, test } from "node:test";
import { collect, openTable } from "iceplan";
import { startSite } from "../support/browser.js";
import { AWKWARD, copyOf, metadataFiles, ROOT, SAMPLE, scratchFolder } from "../support/paths.js";
import { serve, staticFiles } from "../support/server.js";
import { CORS, filesOf, KEYS, mockCatalog, mockS3, vendedTable } from "../support/stores.js";
import {
  addressOf,
  button,
  drop,
  fillDialog,
  filter,
  grid,
  hash,
  row,
  rowCount,
  SCREENS,
  settle,
  show,
  stat,
} from "../support/viewer.js";

const HTML_COLUMN = `<img src=x onerror="document.title='injected'">`;

const site = await startSite(join(ROOT, "js/viewer"));
after(site.close);

// Figures about the sample come from testdata/README.md, and from the summaries that Java wrote.
test("on the sample", async (t) => {
  const page = await site.visit(t);
  const json = await readFile(join(SAMPLE, "metadata/v24.metadata.json"), "utf8");
  const metadata = JSON.parse(json.replace(/(snapshot-id"\s*:\s*)(\d+)/g, '$1"$2"'));
  const snapshotOf = (ref) => metadata.snapshots.find((s) => s["snapshot-id"] === metadata.refs[ref]["snapshot-id"]);
  const { summary } = snapshotOf("main");

  await t.test("a filter shows its funnel, skips, files and groups", async () => {
    await button(page, "region IN ('eu', 'us')").click();
    await filter(page, "ts >= '2024-01-21' AND region = 'eu'");
    assert.equal(addressOf(page).get("filter"), "ts >= '2024-01-21' AND region = 'eu'");
    const files = await page.locator(".funnel tbody td:nth-of-type(2)").allTextContents();
    assert.deepEqual(files.slice(0, 2), ["434", summary["added-data-files"]]);
    await page.getByText("ts_day is always '2024-01-20'").waitFor();

    await button(page, "Files to read").click();
    assert.equal(await rowCount(page, "Files to read"), Number(files[3]));
    await row(page, "Files to read", 1).getByText("ts_day=2024-01-21 / region=eu").waitFor();
    await button(page, "Task groups").click();
    await row(page, "Task groups", 1).getByText(".parquet").click();
    await page.getByLabel("Details", { exact: true }).getByText("From byte").waitFor();
  });

  await t.test("a mistake in a filter is reported as it is typed", async () => {
    await page.getByLabel("Filter").fill("regoin = 'eu'");
    assert.match(await page.getByRole("alert").textContent(), /regoin/);
    await filter(page, "region = 'eu'");
    assert.equal(await page.getByRole("alert").count(), 0);
  });

  await t.test("the overview counts, and finds the late manifests", async () => {
    await show(page, "Overview");
    assert.deepEqual(
      [await stat(page, "Data files"), await stat(page, "Delete files")],
      ["434", summary["total-delete-files"]],
    );
    assert.match(
      await page.locator("[data-severity=low]", { hasText: "Overlapping" }).textContent(),
      /\d+ of the 16 data manifests of spec 0 overlap/,
    );
  });

  await t.test("the manifests that health finds overlapping are drawn as such", async () => {
    const health = (await openTable(SAMPLE)).health().filter("check = 'overlapping-manifests'");
    const [{ count }] = await collect(health.rows());
    await show(page, "Manifests");
    assert.ok(count >= 2);
    assert.equal(await page.getByRole("img", { name: /^2024.*overlapping$/ }).count(), Number(count));
  });

  await t.test("the schema shows what was added", async () => {
    await show(page, "Schema");
    assert.equal(await rowCount(page, "Columns"), 8);
    await page.getByText("+ device string").waitFor();
    await page.getByText("= day(ts)").waitFor();
  });

  await t.test("files are virtualised, have readable bounds, and follow the keyboard", async () => {
    await show(page, "Files");
    const total = 434 + Number(summary["total-delete-files"]);
    assert.equal(await rowCount(page, "Files"), total);
    assert.ok((await grid(page, "Files").locator("tr").count()) < 60);
    await page.getByLabel("Bounds of").selectOption("ts");
    await settle(page);
    assert.match(await row(page, "Files", 1).locator("td").last().textContent(), /^2024-01-\d\dT/);
    await grid(page, "Files").focus();
    await page.keyboard.press("End");
    assert.equal(await row(page, "Files", total).getAttribute("aria-selected"), "true");
    await page
      .getByLabel("Details", { exact: true })
      .getByText(/deletes, as/)
      .waitFor();
  });

  await t.test("there is a partition for each day and region", async () => {
    await show(page, "Partitions");
    assert.equal(await rowCount(page, "Partitions"), 14 * 4);
    await button(page, "Files").click();
    await settle(page);
    const counts = (await grid(page, "Partitions").locator("td:nth-of-type(4)").allTextContents()).map(Number);
    assert.deepEqual(
      counts,
      counts.toSorted((a, b) => b - a),
    );
    assert.ok(counts[0] > counts.at(-1));
  });

  await t.test("a rewrite by region opens fewer manifests for one region", async () => {
    await show(page, "Rewrite");
    await button(page, "region").click();
    await settle(page);
    const [before, after] = (await stat(page, "Manifests that the filter opens")).split(" → ").map(Number);
    assert.ok(after > 0 && after < before / 2, `${before} → ${after}`);
    assert.match(await page.locator(".command code").textContent(), /^iceplan rewrite \S+ --sort-by region/);
  });

  await t.test("the timeline travels to a tag, and the address remembers it", async () => {
    await show(page, "Snapshots");
    await row(page, "Snapshots", 1).getByText("audit").waitFor();
    await grid(page, "Snapshots").getByText("week-1").click();
    await button(page, "Travel to this snapshot").click();
    assert.equal(addressOf(page).get("snapshot"), snapshotOf("week-1")["snapshot-id"]);
    await show(page, "Overview");
    await page.reload();
    assert.equal(await stat(page, "Data files"), snapshotOf("week-1").summary["total-data-files"]);
  });

  await t.test("every screen fits a phone, in the dark", async () => {
    const background = () => page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor);
    const light = await background();
    await page.emulateMedia({ colorScheme: "dark" });
    assert.notEqual(await background(), light);
    await page.setViewportSize({ width: 375, height: 700 });
    for (const screen of SCREENS) {
      await show(page, screen);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 375, screen);
    }
  });
});

test("a dropped PyIceberg folder shows exact ids, and HTML as text", async (t) => {
  const page = await site.visit(t);
  await drop(page, AWKWARD);
  await page.getByRole("heading", { name: "awkward" }).waitFor();
  assert.equal(await stat(page, "Data files"), "3");
  const expected = {
    Overview: "<b>bold</b>",
    Query: HTML_COLUMN,
    Snapshots: "5184430069070270604",
    Schema: HTML_COLUMN,
    Files: "9007199254740993",
    Partitions: "__proto__=2",
    Verify: "Verify now",
  };
  for (const screen of SCREENS) {
    await show(page, screen);
    assert.ok((await page.locator("main").textContent()).includes(expected[screen] ?? "__proto__"), screen);
    assert.equal(await page.locator("main :is(img, script, [role=alert])").count(), 0, screen);
  }
  await page.reload();
  assert.match(await page.getByRole("alert").textContent(), /drop it here again/);
});

test("a broken table names the file, and the rest of it can still be seen", async (t) => {
  const copy = await copyOf(t, AWKWARD);
  const manifest = (await metadataFiles(copy)).find((name) => name.endsWith("-m0.avro"));
  await truncate(join(copy, "metadata", manifest), 500);
  const page = await site.visit(t);
  await button(page, "Open a table…").click();
  await page.getByLabel("choose it").setInputFiles(copy);
  assert.match(await page.getByRole("alert").textContent(), new RegExp(`damaged.*${manifest}`));
  await show(page, "Snapshots");
  assert.equal(await rowCount(page, "Snapshots"), 2);

  const other = join(await scratchFolder(t), "photos");
  await mkdir(other);
  await writeFile(join(other, "a.txt"), "");
  await drop(page, other);
  await page.getByText("holds no Iceberg table").waitFor();
});

test("empty, unpartitioned and evolved tables show every screen", async (t) => {
  for (const name of ["empty", "evolution", "legacy"]) {
    const page = await site.visit(t, hash({ table: `${site.origin}/testdata/tables/${name}` }));
    for (const screen of SCREENS) {
      await show(page, screen);
      assert.deepEqual(await page.getByRole("alert").allTextContents(), [], `${screen} of ${name}`);
    }
  }
});

test("a table that was never partitioned shows every screen, and lists its files", async (t) => {
  // The first snapshot of `deletes` has three files, from before the table's second spec.
  const copy = await copyOf(t, join(ROOT, "testdata/tables/deletes"));
  const file = join(copy, "metadata/v8.metadata.json");
  const quoted = (await readFile(file, "utf8")).replace(/(snapshot-id"\s*:\s*)(\d+)/g, '$1"$2"');
  const metadata = JSON.parse(quoted);
  const [first] = metadata.snapshots;
  Object.assign(metadata, {
    "partition-specs": metadata["partition-specs"].slice(0, 1),
    "default-spec-id": 0,
    "current-snapshot-id": first["snapshot-id"],
    snapshots: [first],
    "snapshot-log": [],
    refs: {},
  });
  await writeFile(file, JSON.stringify(metadata).replace(/(snapshot-id":)"(\d+)"/g, "$1$2"));

  const page = await site.visit(t, hash({ table: await serve(t, staticFiles(copy, { headers: CORS })) }));
  for (const screen of SCREENS) {
    await show(page, screen);
    assert.deepEqual(await page.getByRole("alert").allTextContents(), [], screen);
  }
  await show(page, "Files");
  assert.equal(await grid(page, "Files").getByText("not partitioned").count(), 3);
});

test("a server without CORS is told what to allow, and one with it is read", async (t) => {
  const page = await site.visit(t, hash({ table: await serve(t, staticFiles(SAMPLE)) }));
  assert.match(await page.getByRole("alert").textContent(), new RegExp(`CORS.*allow the origin ${site.origin}`));
  const open = await serve(t, staticFiles(SAMPLE, { headers: CORS }));
  await fillDialog(page, "URL", { "Table URL": open });
  assert.equal(await stat(page, "Data files"), "434");
  assert.equal(addressOf(page).get("table"), open);

  const moved = await serve(t, (request, response) =>
    response.writeHead(302, { ...CORS, location: open + request.url }).end(),
  );
  await fillDialog(page, "URL", { "Table URL": moved });
  await button(page, `Allow ${open}`).click();
  assert.equal(await stat(page, "Data files"), "434");
});

test("slow planning or listing shows progress, and can be canceled and run again", async (t) => {
  const files = staticFiles(SAMPLE, { headers: CORS });
  let stalled = true;
  const table = await serve(
    t,
    (request, response) => (stalled && request.url.endsWith("-m0.avro")) || files(request, response),
  );
  const page = await site.visit(t, hash({ screen: "query", table }));
  await page.getByLabel("Filter").waitFor();
  await page.getByRole("progressbar").waitFor();
  await button(page, "Cancel").click();
  stalled = false;
  await button(page, "Run again").click();
  await page.getByRole("heading", { name: /100% of the table/ }).waitFor();

  await settle(page);
  stalled = true;
  await page.getByRole("navigation").getByRole("link", { name: "Files" }).click();
  await button(page, "Cancel").click();
  stalled = false;
  await button(page, "Run again").click();
  await row(page, "Files", 1).getByText(".parquet").waitFor();
});

test("credentials for S3 and a catalog stay out of the address, storage and other hosts", async (t) => {
  const objects = await filesOf(SAMPLE, "db/events");
  const endpoint = await serve(t, mockS3(objects));
  const catalog = await serve(t, mockCatalog(vendedTable(objects, endpoint), "test-token"));
  const page = await site.visit(t);
  const kept = () =>
    page.evaluate(() => JSON.stringify([location.href, history.state, localStorage, sessionStorage, document.cookie]));

  const keys = { "Access key id": KEYS.accessKeyId, "Secret access key": KEYS.secretAccessKey };
  await fillDialog(page, "S3", { "Table location": "s3://warehouse/db/events", "S3 endpoint": endpoint, ...keys });
  assert.equal(await stat(page, "Data files"), "434");
  assert.doesNotMatch(await kept(), /TESTKEY|test-secret/);

  await fillDialog(page, "REST catalog", {
    "Catalog URI": catalog,
    "Table name": "db.events",
    "Bearer token": "test-token",
  });
  await page.getByRole("heading", { name: "db.events" }).waitFor();
  assert.equal(await stat(page, "Data files"), "434");
  assert.doesNotMatch(await kept(), /test-token/);

  // This one would take the same token, were it sent.
  const another = await serve(t, mockCatalog(vendedTable(objects, endpoint), "test-token"));
  await page.goto(`${site.origin}/${hash({ table: "db.events", catalog: another })}`);
  await button(page, "Enter credentials").waitFor();
});

test("an S3 location with keys in it is refused, and stays out of the address", async (t) => {
  const endpoint = await serve(t, mockS3(new Map()));
  const page = await site.visit(t);
  await fillDialog(page, "S3", { "Table location": "s3a://KEY:secret@warehouse/db/events", "S3 endpoint": endpoint });
  assert.doesNotMatch(page.url(), /secret/);
  assert.equal(await page.locator("input:invalid").getAttribute("name"), "table");
});

test("a table of 100,000 files is drawn and fetched a screenful at a time", async (t) => {
  const table = await copyOf(t, SAMPLE);
  const sample = await openTable(table);
  const { path, addedFilesCount, existingFilesCount } = (await collect(sample.manifests()))[0];
  const copies = Math.ceil(100_000 / (addedFilesCount + existingFilesCount));
  const total = copies * (addedFilesCount + existingFilesCount);

  // Repeating a manifest's blocks, which follow its first sync marker, repeats its entries.
  const manifest = join(table, "metadata", basename(path));
  const avro = await readFile(manifest);
  const blocks = avro.subarray(avro.indexOf(avro.subarray(-16)) + 16);
  await writeFile(manifest, Buffer.concat([avro, ...Array(copies - 1).fill(blocks)]));
  // Format version 1 can name a manifest without its length.
  const metadata = JSON.parse(await readFile(sample.metadataLocation, "utf8"));
  const snapshots = [{ "snapshot-id": 1, "timestamp-ms": 1, manifests: [path] }];
  const changes = { "format-version": 1, "current-snapshot-id": 1, snapshots, "snapshot-log": [], refs: undefined };
  await writeFile(sample.metadataLocation, JSON.stringify({ ...metadata, ...changes }));
  const origin = await serve(t, staticFiles(table, { headers: CORS }));

  const page = await site.visit(t);
  await page.addInitScript(() => {
    globalThis.longestReply = 0;
    globalThis.Worker = class extends Worker {
      constructor(...options) {
        super(...options);
        this.addEventListener("message", ({ data: { value } }) => {
          globalThis.longestReply = Math.max(globalThis.longestReply, value?.rows?.length ?? 0);
        });
      }
    };
  });
  // The query makes this a new document, which runs the script.
  await page.goto(`${site.origin}/?large${hash({ screen: "files", table: origin })}`);
  assert.equal(await rowCount(page, "Files"), total);
  await grid(page, "Files").focus();
  for (const [key, number] of Object.entries({ End: total, Home: 1 })) {
    await page.keyboard.press(key);
    await row(page, "Files", number).getByText(".parquet").waitFor();
    assert.ok((await grid(page, "Files").locator("tr").count()) < 60);
  }

  // Rows come back however many other pages were visited, and a key starts from those in view.
  const scrollTo = async (number) => {
    await page.locator(".grid").evaluate((element, top) => element.scrollTo({ top }), (number - 1) * 32);
    await row(page, "Files", number).getByText(".parquet").waitFor();
  };
  for (let number = 1; number < 5000; number += 200) await scrollTo(number);
  for (const number of [1001, 1, 3001]) await scrollTo(number);
  await settle(page);
  await page.keyboard.press("ArrowDown");
  await row(page, "Files", 3001).and(page.locator("[aria-selected=true]")).waitFor();

  const longest = await page.evaluate(() => globalThis.longestReply);
  assert.ok(longest > 0 && longest <= 1000, `${longest} rows in one reply`);
});
