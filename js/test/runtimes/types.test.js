import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { openTable } from "iceplan";
import { ROOT, SAMPLE } from "../support/paths.js";
import { run } from "./tools/index.js";

const FLAGS = ["--ignoreConfig", "--noEmit", "--strict", "--module", "nodenext", "--target", "es2022"];
const SETUPS = {
  "Node's types alone": ["--lib", "es2022", "--types", "node", "anywhere.ts"],
  "the DOM's types alone": ["--lib", "es2022,dom", "--types", "", "anywhere.ts", "page.ts"],
};

for (const [name, args] of Object.entries(SETUPS)) {
  test(`the types hold with ${name}`, async () => {
    const tsc = join(ROOT, "node_modules/.bin/tsc");
    const { ok, output } = await run(join(ROOT, "js/test/runtimes/typed"), tsc, ...FLAGS, ...args);
    assert.ok(ok, output);
  });
}

test("the typed names of metadata tables are those that the module knows", async () => {
  const declarations = await readFile(join(ROOT, "js/types/inspection.d.ts"), "utf8");
  const typed = /type MetadataTableName = (.*);/.exec(declarations)[1].match(/\w+/g);
  const refusal = await (await openTable(SAMPLE)).inspect("?").columns().catch(String);
  const known = refusal.slice(refusal.indexOf("all_")).match(/\w+/g);
  assert.deepEqual(typed.toSorted(), known.toSorted());
});
