// The package as a user gets it: outside the checkout, and with only what it ships.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { cp, mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { launch } from "./support/browser.js";
import { newFolder, ROOT, SAMPLE, SAMPLE_FILES } from "./support/paths.js";
import { listen, staticFiles } from "./support/server.js";

const manifest = JSON.parse(await readFile(join(ROOT, "package.json"), "utf8"));
const folder = await newFolder();

const APP = {
  "package.json": '{ "private": true, "type": "module" }',
  "count.js": `import { collect, openTable } from "iceplan";
    export const count = async (location) => (await collect((await openTable(location)).newScan().planFiles())).length;`,
  "node.js": 'import { count } from "./count.js"; console.log(String(await count(process.argv[2])));',
  "index.html": `<output></output><script type="module">
    import { count } from "./count.js";
    document.querySelector("output").textContent = await count("/sample").catch(String);</script>`,
  "typed.ts": `import { filters, type IceplanError, openTable, type Snapshot } from "iceplan";
    const table = await openTable("events", { policy: { readOnly: true } });
    export const snapshot: Snapshot | null = await table.newScan().filter(filters.equal("id", 1n)).useRef("main").snapshot();
    for await (const task of table.newIncrementalChangelogScan().planFiles()) task.commitSnapshotId satisfies bigint;
    // @ts-expect-error
    table.newScan().useSnapshot(1);
    // @ts-expect-error
    export const code: IceplanError["code"] = "no-such-code";`,
};

const SOURCES = {
  async "npm pack"() {
    const name = await run(ROOT, "npm", "pack", "--silent", "--pack-destination", folder);
    return join(folder, name);
  },
  async "a git URL"() {
    // A copy, so that the working tree is what is tested, and not the last commit.
    const repository = join(folder, "repository");
    for (const path of ["package.json", "package-lock.json", ".gitignore", ...manifest.files]) {
      await cp(join(ROOT, path), join(repository, path), { recursive: true });
    }
    await run(repository, "git", "init", "--quiet");
    await run(repository, "git", "add", ".");
    await run(
      repository,
      "git",
      "-c",
      "user.name=test",
      "-c",
      "user.email=test@example.com",
      "commit",
      "--quiet",
      "--message=Test",
    );
    return `git+${pathToFileURL(repository)}`;
  },
};

async function run(cwd, program, ...args) {
  try {
    return (await promisify(execFile)(program, args, { cwd })).stdout.trim();
  } catch (error) {
    assert.fail(`${error.message}\n${error.stdout}`);
  }
}

let browser;
before(async () => {
  browser = await launch();
});
after(() => Promise.all([browser?.close(), rm(folder, { recursive: true })]));

async function shownAt(url) {
  const page = await browser.newPage();
  await page.goto(url, { waitUntil: "commit", timeout: 120_000 });
  const text = await page.locator("output:not(:empty)").textContent({ timeout: 120_000 });
  await page.close();
  return text;
}

for (const [name, source] of Object.entries(SOURCES)) {
  test(`installed from ${name}`, async (t) => {
    const app = join(folder, name.replaceAll(" ", "-"));
    await mkdir(app);
    for (const [path, text] of Object.entries(APP)) await writeFile(join(app, path), text);
    await cp(SAMPLE, join(app, "public/sample"), { recursive: true });
    await run(app, "npm", "install", "--prefer-offline", await source(), `vite@${manifest.devDependencies.vite}`);
    const vite = await import(pathToFileURL(join(app, "node_modules/vite/dist/node/index.js")));

    await t.test("it plans in Node", async () => {
      assert.equal(await run(app, process.execPath, "node.js", SAMPLE), String(SAMPLE_FILES));
    });

    await t.test("its types take what is right and refuse what is wrong", async () => {
      const flags = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2023"];
      assert.equal(await run(app, join(ROOT, "node_modules/.bin/tsc"), ...flags, "typed.ts"), "");
    });

    await t.test("it plans in a built Vite app", async (t) => {
      await vite.build({ root: app, logLevel: "error" });
      const server = await listen(staticFiles(join(app, "dist")));
      t.after(server.close);
      assert.equal(await shownAt(server.origin), String(SAMPLE_FILES));
    });

    await t.test("it plans under Vite's development server", async (t) => {
      const server = await vite.createServer({ root: app, logLevel: "error", server: { host: "127.0.0.1", port: 0 } });
      t.after(() => server.close());
      await server.listen();
      assert.equal(await shownAt(server.resolvedUrls.local[0]), String(SAMPLE_FILES));
    });
  });
}
