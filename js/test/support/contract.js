import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT } from "./paths.js";

export * from "./spelling.js";

/** Returns the content of a file in testdata/contract, such as "lacks". */
export const load = (file) => JSON.parse(readFileSync(join(ROOT, `testdata/contract/${file}.json`), "utf8"));

/** Makes a test of each case in a file. It skips those that need a part which lacks.json says that we lack. */
export function contract(file, run) {
  const lacks = load("lacks");
  for (const c of load(file)) {
    const parts = (c.needs ?? []).map((part) => lacks[part] ?? assert.fail(`lacks.json does not have ${part}`));
    const skip = parts.find(({ hosts }) => hosts.includes("javascript"))?.why;
    test(`${file}: ${c.name}`, { skip }, (t) => run(c, t));
  }
}
