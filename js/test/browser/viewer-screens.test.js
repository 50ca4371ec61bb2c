// Figures come from testdata/README.md, from the summaries that Java wrote, and from the library.

import assert from "node:assert/strict";
import { readFile, truncate } from "node:fs/promises";
import { basename, join } from "node:path";
import { after, test } from "node:test";
import { collect, openTable } from "iceplan";
import { startSite } from "../support/browser.js";
import { copyOf, ROOT, SAMPLE, SAMPLE_FILES } from "../support/paths.js";
import { serve, staticFiles } from "../support/server.js";
import { CORS } from "../support/stores.js";
import {
  addressOf,
  button,
  click,
  details,
  filter,
  funnelFiles,
  grid,
  hash,
  link,
  numberIn,
  row,
  rowCount,
  settle,
  show,
  stat,
} from "../support/viewer.js";

const site = await startSite(join(ROOT, "js/viewer"));
after(site.close);
const sample = await openTable(SAMPLE);
const manifests = await collect(sample.manifests());
const { summary } = sample.currentSnapshot;

async function visit(t, address, options) {
  const page = await site.visit(t, hash(address), options);
  await settle(page);
  return page;
}
const testTable = (name) => `${site.origin}/testdata/tables/${name}`;
const totals = (page) => page.locator(".totals").textContent();
const command = (page) => page.locator(".command code").textContent();

async function type(page, label, text) {
  await page.getByLabel(label, { exact: true }).fill(text);
  await page.keyboard.press("Enter");
  await settle(page);
}

test("the timeline leads to what changed, between any two ends", async (t) => {
  const page = await visit(t, { screen: "snapshots" });
  await grid(page, "Snapshots").getByText("main", { exact: true }).click();
  await click(page, link(page, "What it changed"));
  assert.equal(numberIn(await stat(page, "Data files")), Number(summary["added-data-files"]));

  await page.getByLabel("From", { exact: true }).selectOption("week-1");
  await settle(page);
  const then = await sample.snapshot(sample.refs.find(({ name }) => name === "week-1").snapshotId);
  const net = async () => {
    const [, added = "0", removed = "0"] = /(?:\+(\d+))?\s*(?:−(\d+))?/.exec(await stat(page, "Data files"));
    return added - removed;
  };
  const grown = SAMPLE_FILES - then.summary["total-data-files"];
  assert.equal(await net(), grown);
  await page.getByText("+ device string").waitFor();
  await click(page, button(page, "Files"));
  assert.ok((await rowCount(page, "Changed files")) >= grown);
  await click(page, button(page, "Swap"));
  assert.equal(await net(), -grown);
});

test("verification runs on request, and names a manifest that is cut", async (t) => {
  const page = await visit(t, { screen: "verify" });
  assert.equal(await page.locator(".verdict").count(), 0);
  await click(page, button(page, "Verify now"));
  await page.getByRole("heading", { name: "No damage" }).waitFor();

  const copy = await copyOf(t, SAMPLE);
  const name = basename(manifests[0].path);
  await truncate(join(copy, "metadata", name), 500);
  const table = await serve(t, staticFiles(copy, { headers: CORS }));
  const broken = await visit(t, { screen: "verify", table, verify: "1" });
  await broken.getByRole("heading", { name: "Damage was found" }).waitFor();
  await row(broken, "Problems", 1).getByText(name, { exact: true }).waitFor();
});

test("a snapshot leads to a manifest and a file, and back", async (t) => {
  const page = await visit(t, { screen: "snapshots" });
  await grid(page, "Snapshots").getByText("main", { exact: true }).click();
  await click(page, link(page, "Its manifests"));
  await row(page, "Manifests", 3).click();
  await click(page, link(page, "Its files"));
  const manifest = manifests.find(({ path }) => path === addressOf(page).get("manifest"));
  assert.equal(await rowCount(page, "Files"), manifest.addedFilesCount + manifest.existingFilesCount);
  await row(page, "Files", 1).click();
  await click(page, link(page, basename(manifest.path)));
  assert.equal(await row(page, "Manifests", 3).getAttribute("aria-selected"), "true");
  await click(page, link(page, `Snapshot ${sample.currentSnapshot.snapshotId}`));
  await details(page).getByText(`Snapshot ${sample.currentSnapshot.snapshotId}`).waitFor();
});

test("a delete file shows what it applies to", async (t) => {
  const tasks = await collect(sample.newScan().planFiles());
  const [{ path }] = tasks.find(({ deletes }) => deletes.length > 0).deletes;
  const targets = tasks.filter(({ deletes }) => deletes.some((file) => file.path === path));
  const page = await visit(t, { screen: "files", fileSearch: path });
  await click(page, row(page, "Files", 1));
  assert.deepEqual(
    await details(page).locator(".verdicts a").allTextContents(),
    targets.map(({ file }) => basename(file.path)),
  );
});

test("files and partitions are searched, filtered, sorted, summed and exported", async (t) => {
  const page = await visit(t, { screen: "partitions" });
  assert.match(await totals(page), /^56 partitions · 434 data files/);
  await type(page, "Search", "region=EU");
  assert.equal(await rowCount(page, "Partitions"), 14);
  await filter(page, "partition.ts_day = '2024-01-21'");
  const files = numberIn((await totals(page)).replace("1 partition", ""));
  await row(page, "Partitions", 1).click();
  await click(page, link(page, "Its files"));
  assert.equal(numberIn(await totals(page)), files);

  await click(page, link(page, "Show all files"));
  await filter(page, "content = 0");
  await click(page, button(page, "Size"));
  await page.reload();
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Export CSV").click()]);
  const lines = (await readFile(await download.path(), "utf8")).trimEnd().split("\r\n").slice(1);
  const column = (index) => lines.map((line) => Number(line.split(",")[index]));
  assert.equal(lines.length, SAMPLE_FILES);
  assert.equal(
    column(3).reduce((a, b) => a + b),
    Number(summary["total-records"]),
  );
  assert.deepEqual(
    column(4),
    column(4).toSorted((a, b) => b - a),
  );
});

test("any file can be looked up in Query", async (t) => {
  const tasks = await collect(sample.newScan().planFiles());
  const page = await visit(t, { screen: "query", filter: "NOT ts < '2024-01-21' AND region = 'eu'" });
  const verdict = async (day, region) => {
    const { file } = tasks.find(({ file }) => file.partition[0] === day && file.partition[1] === region);
    await type(page, "Look up a file", file.path);
    return page.locator(".verdicts p").textContent();
  };
  assert.match(await verdict("2024-01-21", "eu"), /^read/);
  assert.match(await verdict("2024-01-21", "us"), /^skipped.*partition value.*region is 'us'/);
  assert.match(await verdict("2024-01-20", "eu"), /^skipped.*whole manifest.*ts_day/);
  await type(page, "Look up a file", "no such file");
  await page.getByText("No file of this snapshot").waitFor();
});

test("Query says how it read the filter, counts rows, and accounts for every manifest", async (t) => {
  const page = await visit(t, { screen: "query", filter: "NOT region != 'eu'" });
  const fact = (name) => page.locator(".facts > div", { hasText: name }).locator("dd").textContent();
  assert.match(await fact("Filter, as read"), /region !?= 'eu'/);
  assert.match(await fact("Matching rows"), /^[\d,]+ to [\d,]+; reading/);
  const [, opened] = /^(\d+) of 18, with \d of 2 delete manifests$/.exec(await fact("Manifests opened"));
  await show(page, "Rewrite");
  assert.equal(numberIn(await stat(page, "Manifests that the filter opens")), Number(opened));
  await show(page, "Query");
  await filter(page, "ts >= '2024-01-21'");
  assert.equal(await fact("Matching rows"), `exactly ${Number(summary["added-records"]).toLocaleString("en")}`);
  await show(page, "Overview");
  await page.getByText("16 of data, 2 of deletes").waitFor();
});

test("the advice to sort by region previews that, and a reload keeps every choice", async (t) => {
  const page = await visit(t, { screen: "query", filter: "region = 'eu'" });
  await click(page, link(page, "Preview a rewrite"));
  await page.getByLabel("Manifest size").selectOption("64 KiB");
  await settle(page);
  const before = await page.locator(".stats").textContent();
  await page.reload();
  assert.match(await command(page), /--sort-by region --target-size 64KiB$/);
  assert.equal(await page.locator(".stats").textContent(), before);
});

test("Back returns to the filter before, and a click takes the one being typed", async (t) => {
  const page = await visit(t, { screen: "query" });
  await filter(page, "id = 1");
  await filter(page, "id = 2");
  await page.goBack();
  await settle(page);
  assert.equal(await page.getByLabel("Filter").inputValue(), "id = 1");
  await page.getByLabel("Filter").fill("id = 3");
  await show(page, "Rewrite");
  assert.equal(addressOf(page).get("filter"), "id = 3");
  assert.equal(await page.getByLabel("Filter").inputValue(), "id = 3");
});

test("the caret stands under a syntax error", async (t) => {
  for (const address of [
    { screen: "query", filter: "id = 1 AND ? = 2" },
    { screen: "files", fileWhere: "content = 1 AND ? = 2" },
  ]) {
    const excerpt = (await visit(t, address)).locator(".filter-error pre");
    const [mistake, caret] = await excerpt.evaluate(({ firstChild: text }) =>
      ["?", "^"].map((character) => {
        const range = new Range();
        range.setStart(text, text.data.indexOf(character));
        range.setEnd(text, text.data.indexOf(character) + 1);
        return range.getBoundingClientRect().toJSON();
      }),
    );
    assert.ok(Math.abs(caret.x - mistake.x) < 1 && caret.y > mistake.y);
  }
});

test("a branch is read as a branch, also where a tag shares its snapshot", async (t) => {
  const page = await visit(t, { screen: "query", table: testTable("evolution") });
  await page.getByLabel("Snapshot").selectOption("side (branch)");
  await filter(page, "rating > 1");
  await page.reload();
  await settle(page);
  assert.equal((await funnelFiles(page)).at(-1), "6");
  assert.equal(await page.locator(".snapshot-picker option:checked").textContent(), "side (branch)");
  await show(page, "Rewrite");
  assert.match(await page.locator("main").textContent(), /Manifests that the filter opens\d+ → \d+/);
  await page.getByLabel("Snapshot").selectOption("narrow (tag)");
  await show(page, "Query");
  assert.match(await page.getByRole("alert").textContent(), /rating/);
});

test("a past snapshot shows its own partitions and columns", async (t) => {
  const snapshot = "7408815222385549881";
  const page = await visit(t, { screen: "files", table: testTable("evolution"), snapshot });
  await grid(page, "Files").getByText("name_trunc=a / id_trunc=0", { exact: true }).first().waitFor();
  const table = await openTable(join(ROOT, "testdata/tables/evolution"));
  const { fields } = await table.newScan().useSnapshot(BigInt(snapshot)).schema();
  const offered = await page.getByLabel("Bounds of").locator("option").allTextContents();
  assert.deepEqual(
    [...new Set(offered.map((name) => name.split(".")[0]))],
    fields.map(({ name }) => name),
  );
  for (const name of offered) {
    await page.getByLabel("Bounds of").selectOption(name);
    await settle(page);
    assert.deepEqual(await page.getByRole("alert").allTextContents(), [], name);
  }
  await show(page, "Partitions");
  await grid(page, "Partitions").getByText("name_trunc=a / id_trunc=0", { exact: true }).waitFor();

  await show(page, "Schema");
  const used = (await collect(table.manifests(BigInt(snapshot)))).map(({ specId }) => specId);
  const sources = table.specs
    .filter(({ specId }) => used.includes(specId))
    .flatMap((spec) => spec.fields.map(({ sourceId }) => sourceId));
  const badged = await grid(page, "Columns")
    .locator("tr", { hasText: "partition" })
    .locator("td:first-child")
    .allTextContents();
  assert.deepEqual(new Set(badged.map(Number)), new Set(sources));
});

test("Rewrite offers each spec that has manifests", async (t) => {
  const table = await openTable(join(ROOT, "testdata/tables/evolution"));
  const used = new Set((await collect(table.manifests())).map(({ specId }) => specId));
  const older = [...used].find((id) => id !== table.spec.specId);
  const page = await visit(t, { screen: "rewrite", table: testTable("evolution") });
  assert.equal(await page.getByLabel("Partition spec").getByRole("button").count(), used.size + 1);
  await click(page, button(page, `Spec ${older}`));
  await page.getByRole("heading", { name: new RegExp(`^Before .* of spec ${older}`) }).waitFor();
  await click(page, button(page, "All specs"));
  assert.equal(await page.getByText("of other specs stay").count(), 0);
});

test("months are written as months on every screen", async (t) => {
  const page = await visit(t, { table: testTable("history"), list: "tasks" });
  for (const screen of ["Files", "Partitions", "Query"]) {
    await show(page, screen);
    assert.match(await page.getByRole("grid").textContent(), /month=\d{4}-\d\d/, screen);
  }
  for (const screen of ["Manifests", "Rewrite"]) {
    await show(page, screen);
    assert.match(await page.locator(".axis", { hasText: "month" }).first().textContent(), /^\d{4}-\d\d/, screen);
  }
});

test("a store's failure can be tried again, and one bad manifest leaves the other files", async (t) => {
  const [bad] = manifests;
  const files = staticFiles(SAMPLE, { headers: CORS });
  let failing = true;
  const table = await serve(t, (request, response) =>
    failing && request.url.endsWith(basename(bad.path))
      ? response.writeHead(500, CORS).end()
      : files(request, response),
  );
  const all = SAMPLE_FILES + Number(summary["total-delete-files"]);
  const [query, list] = await Promise.all(["query", "files"].map((screen) => visit(t, { screen, table })));
  assert.equal(await rowCount(list, "Files"), all - bad.addedFilesCount - bad.existingFilesCount);
  failing = false;
  for (const page of [query, list]) await click(page, button(page, "Try again"));
  assert.equal((await funnelFiles(query)).at(-1), String(SAMPLE_FILES));
  assert.equal(await rowCount(list, "Files"), all);
});

test("on a phone, reasons and range bars are in view", async (t) => {
  const page = await visit(t, { screen: "query", filter: "region = 'eu'" }, { viewport: { width: 390, height: 800 } });
  for (const screen of ["Query", "Manifests", "Rewrite", "Files", "Partitions", "Changes", "Snapshots", "Schema"]) {
    await show(page, screen);
    const hidden = await page.locator(".grid").evaluateAll((grids) => grids.map((g) => g.scrollWidth - g.clientWidth));
    assert.deepEqual(new Set(hidden), new Set([0]), screen);
    if (screen === "Query")
      assert.ok(
        await row(page, "Skipped, and why", 1)
          .locator("td")
          .last()
          .evaluate((cell) => cell.clientWidth > 100),
      );
    if (screen === "Manifests") assert.equal(await row(page, "Manifests", 1).locator(".range").count(), 2);
  }
});

test("the chosen row outlasts a reload and Back, until it is closed", async (t) => {
  const page = await visit(t, { screen: "overview", filter: "region = 'eu'" });
  for (const screen of ["Files", "Snapshots", "Partitions", "Manifests", "Query", "Changes"]) {
    await show(page, screen);
    await page.getByRole("grid").focus();
    await page.keyboard.press("End");
    const chosen = page.locator("[aria-selected=true]");
    await details(page).waitFor();
    const text = await chosen.textContent();
    await page.reload();
    await details(page).waitFor();
    assert.equal(await chosen.textContent(), text, screen);
    await show(page, "Schema");
    await page.goBack();
    await details(page).waitFor();
    assert.equal(await chosen.textContent(), text, screen);
    await button(page, "Close the details").click();
    assert.deepEqual(
      [...addressOf(page).keys()].filter((key) => /Row$|commit/.test(key)),
      [],
      screen,
    );
  }
});

test("verification is not run again for another snapshot, or on coming back", async (t) => {
  const page = await visit(t, { screen: "verify", verify: "1" });
  await page.getByLabel("Snapshot", { exact: false }).first().selectOption("week-1 (tag)");
  await click(page, button(page, "Verify now"));
  await show(page, "Schema");
  await show(page, "Verify");
  assert.equal(await page.locator(".verdict").count(), 0);
});

test("specs have counts, snapshots have ids, and a rename reads as one", async (t) => {
  const page = await visit(t, { screen: "manifests", table: testTable("evolution") });
  await page.getByText("1 of 6 manifests").waitFor();
  const tabs = await page.getByLabel("Partition spec").getByRole("button").allTextContents();
  assert.equal(
    tabs.reduce((sum, tab) => sum + Number(/\((\d+)\)/.exec(tab)[1]), 0),
    6,
  );
  await show(page, "Changes");
  assert.match(await page.getByLabel("From", { exact: true }).textContent(), /7408815222385549881/);
  await show(page, "Schema");
  await page.getByText("~ score renamed to rating").waitFor();
});
