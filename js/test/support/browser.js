import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { build } from "vite";
import { newFolder, ROOT } from "./paths.js";
import { listen, staticFiles } from "./server.js";

/** Returns the first program on PATH that has one of the names. */
export function onPath(names) {
  const candidates = process.env.PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  return candidates.find(existsSync);
}

/** Starts $CHROMIUM, or else the Chromium on PATH. */
export function launch() {
  const executablePath = process.env.CHROMIUM ?? onPath(["chromium", "chromium-browser", "google-chrome"]);
  assert.ok(executablePath, "these tests need Chromium on PATH, or its path in CHROMIUM");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** Builds a Vite site, and serves it beside the repository's testdata, to a new browser. */
export async function startSite(root) {
  const outDir = await newFolder();
  const [browser] = await Promise.all([launch(), build({ root, logLevel: "error", build: { outDir } })]);
  const [site, repository] = [staticFiles(outDir), staticFiles(ROOT)];
  const server = await listen((request, response) =>
    (request.url.startsWith("/testdata/") ? repository : site)(request, response),
  );
  return {
    origin: server.origin,
    browser,

    /** Opens a page for one test, which fails if the page throws. */
    async visit(t, hash = "", options = {}) {
      const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, ...options });
      const errors = [];
      page.on("pageerror", (error) => errors.push(error.message));
      t.after(async () => {
        await page.close();
        assert.deepEqual(errors, []);
      });
      page.setDefaultTimeout(60_000);
      await page.goto(`${server.origin}/${hash}`);
      return page;
    },

    async close() {
      await browser.close();
      server.close();
      await rm(outDir, { recursive: true });
    },
  };
}
