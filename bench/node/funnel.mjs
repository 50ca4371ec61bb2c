// Times the viewer's funnel for a first filter and for changed literals, and prints the JSON that bench/README.md describes.

import assert from "node:assert/strict";
import { parseArgs } from "node:util";
import { Runtime } from "iceplan";
import { funnel } from "../../js/viewer/src/worker/query.js";
import { median } from "./median.mjs";

/** As in the viewer's worker/connect.js. */
const INDEX_SIZE = 128 * 2 ** 20;
const CHANGES = 5;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    filter: { type: "string", default: "id >= {n}000000000 AND id < {n}100000000" },
    rounds: { type: "string", default: "3" },
  },
});
if (positionals.length !== 1 || !(Number(values.rounds) >= 1) || !values.filter.includes("{n}")) {
  console.error("usage: funnel.mjs TABLE [--filter TEXT with {n}] [--rounds N]");
  process.exit(2);
}

const open = (indexSize) => new Runtime({ indexSize }).openTable(positionals[0]);
const unindexed = await open(0);
const [first, changed] = [[], []];
let literal = 100;
let last;
for (let round = 0; round <= Number(values.rounds); round++) {
  const table = await open(INDEX_SIZE);
  for (let change = 0; change <= CHANGES; change++) {
    last = await funnel(table, { snapshot: "", filter: values.filter.replaceAll("{n}", literal++) }, {});
    // The first round warms the engine up.
    if (round > 0) (change === 0 ? first : changed).push(last.duration);
  }
  const { stages, notes } = await funnel(unindexed, last.question, {});
  assert.deepEqual([last.stages, last.notes], [stages, notes], "the index changed a funnel");
}

const ms = { first: median(first), changed: median(changed) };
const files = last.stages.map((stage) => stage.files);
console.log(JSON.stringify({ "first-over-changed": ms.first / ms.changed, "median-ms": ms, files }));
