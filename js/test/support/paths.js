import { cp, mkdtemp, readdir, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
export const SAMPLE = join(ROOT, "testdata/tables/sample");
export const AWKWARD = join(ROOT, "js/test/fixtures/awkward");

/** From testdata/README.md. */
export const SAMPLE_FILES = 434;

export async function newFolder() {
  return realpath(await mkdtemp(join(tmpdir(), "iceplan-test-")));
}

/** Returns a folder that is removed after the test. */
export async function scratchFolder(t) {
  const folder = await newFolder();
  t.after(() => rm(folder, { recursive: true, force: true }));
  return folder;
}

export async function copyOf(t, table) {
  const copy = join(await scratchFolder(t), "events");
  await cp(table, copy, { recursive: true });
  return copy;
}

export async function metadataFiles(table) {
  return (await readdir(join(table, "metadata"))).sort();
}

export async function caseTables() {
  const names = await readdir(join(ROOT, "testdata/cases"));
  return names.map((name) => name.replace(/\.jsonl$/, ""));
}
