// Every screen, on tables that other engines wrote. The counts must equal those of bin/iceplan.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { after, test } from "node:test";
import { startSite } from "../support/browser.js";
import { ROOT } from "../support/paths.js";
import { serve, staticFiles } from "../support/server.js";
import { CORS } from "../support/stores.js";
import { funnelFiles, grid, hash, numberIn, rowCount, SCREENS, settle, stat } from "../support/viewer.js";

const CLI = join(ROOT, "bin/iceplan");
const ENGINES = join(ROOT, ".cache/engines/tables");
const { ICEPLAN_PUBLIC_TABLES: PUBLIC, ICEPLAN_ODD_TABLES: ODD } = process.env;
/** A table's name and its metadata file. */
const README_ROW = /^\| (\w+) \| \d \| (\S+) \| \d+ \| \d+ \| \d+ \|$/gm;

const site = await startSite(join(ROOT, "js/viewer"));
after(site.close);

const foldersIn = (folder) =>
  readdirSync(folder, { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? join(folder, entry.name) : [],
  );

/** Returns the newest metadata file of each table below a folder. Each writer numbers them. */
function metadataFilesIn(folder) {
  if (!existsSync(join(folder, "metadata"))) return foldersIn(folder).flatMap(metadataFilesIn);
  const names = readdirSync(join(folder, "metadata")).filter((name) => /^v?\d.*\.metadata\.json$/.test(name));
  return [join(folder, "metadata", names.sort((a, b) => numberIn(a) - numberIn(b)).at(-1))];
}

/** Returns a command's rows, or null if it refuses the table. Status 3 is verification's, which has rows. */
function cli(...words) {
  return new Promise((resolve, reject) => {
    execFile(CLI, [...words, "--format", "jsonl"], { maxBuffer: 2 ** 26 }, (error, output) => {
      if (error?.code === 1) resolve(null);
      else if (error && error.code !== 3) reject(error);
      else resolve(output.split("\n").filter(Boolean).map(JSON.parse));
    });
  });
}

async function answersOf(file) {
  const inspect = (what) => cli("inspect", file, what);
  const files = await inspect("files");
  const snapshots = await inspect("snapshots");
  return {
    files,
    snapshots,
    manifests: await inspect("manifests"),
    partitions: await inspect("partitions_by_spec"),
    tasks: await cli("plan", file),
    problems: await cli("verify", file),
    diff: snapshots.length > 0 ? await cli("diff", file) : null,
  };
}

const lengthOf = async (page, name) => ((await grid(page, name).count()) > 0 ? rowCount(page, name) : 0);
const figure = async (page, label) => numberIn(await stat(page, label));

/** For each screen, what it shows and what the CLI says. */
const COUNTS = {
  async Overview(page, { files, manifests }) {
    const data = files.filter(({ content }) => content === 0).length;
    const shown = await Promise.all(["Data files", "Delete files", "Manifests"].map((label) => figure(page, label)));
    return [shown, [data, files.length - data, manifests.length]];
  },
  Query: async (page, { tasks }) => [numberIn((await funnelFiles(page)).at(-1)), tasks.length],
  Snapshots: async (page, { snapshots }) => [await lengthOf(page, "Snapshots"), snapshots.length],
  Changes: async (page, { diff }) => [
    await lengthOf(page, "Changed partitions"),
    (diff ?? []).filter(({ kind }) => kind === "partition").length,
  ],
  async Manifests(page, { manifests }) {
    const newest = Math.max(...manifests.map((m) => m.partition_spec_id));
    return [await lengthOf(page, "Manifests"), manifests.filter((m) => m.partition_spec_id === newest).length];
  },
  Files: async (page, { files }) => [await lengthOf(page, "Files"), files.length],
  Partitions: async (page, { partitions }) => [await lengthOf(page, "Partitions"), partitions.length],
  Verify: async (page, { problems }) => [await lengthOf(page, "Problems"), problems.length - 1],
};

/** A screen may refuse a table only where the CLI does too. */
async function isRefused(screen, file, answers) {
  if (screen === "Query") return answers.tasks === null;
  if (screen === "Changes") return answers.diff === null;
  return screen === "Rewrite" && (await cli("rewrite", file, "--dry-run")) === null;
}

async function checkAll(t, folder, metadataFiles) {
  assert.ok(existsSync(CLI), "these tests need bin/iceplan: run make build");
  assert.ok(metadataFiles.length > 0);
  const origin = await serve(t, staticFiles(folder, { headers: CORS }));
  // One page for all, since each new one compiles the module again.
  const page = await site.visit(t);
  const open = async (address) => {
    await page.evaluate(
      (next) =>
        new Promise((resolve) => {
          addEventListener("hashchange", resolve, { once: true });
          location.hash = next;
        }),
      hash(address),
    );
    await settle(page);
  };
  // The CLI works through the tables beside the browser, one command at a time.
  const asked = [];
  for (const file of metadataFiles) asked.push(Promise.allSettled(asked.slice(-1)).then(() => answersOf(file)));
  for (const [index, file] of metadataFiles.entries()) {
    await t.test(`${relative(folder, join(file, "../.."))} at ${basename(file)}`, async () => {
      const table = `${origin}/${relative(folder, file)}`;
      const answers = await asked[index];
      for (const screen of SCREENS) {
        await open({ table, screen: screen.toLowerCase(), verify: "1" });
        const alerts = await page.getByRole("alert").allTextContents();
        if (alerts.length > 0) assert.ok(await isRefused(screen, file, answers), `${screen}: ${alerts}`);
        else if (COUNTS[screen]) assert.deepEqual(...(await COUNTS[screen](page, answers)), screen);
      }
    });
  }
}

test("public tables", { skip: !PUBLIC && "ICEPLAN_PUBLIC_TABLES is not set" }, (t) => {
  const rows = [...readFileSync(join(PUBLIC, "README.md"), "utf8").matchAll(README_ROW)];
  assert.equal(rows.length, foldersIn(PUBLIC).length);
  return checkAll(
    t,
    PUBLIC,
    rows.map(([, name, file]) => join(PUBLIC, name, "metadata", file)),
  );
});

test("tables with writers' habits", { skip: !ODD && "ICEPLAN_ODD_TABLES is not set" }, (t) =>
  checkAll(t, ODD, metadataFilesIn(ODD)),
);

test("tables from real engines", { skip: !existsSync(ENGINES) && "make engines has not run" }, (t) =>
  checkAll(t, ENGINES, metadataFilesIn(ENGINES)),
);
