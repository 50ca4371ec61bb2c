// Times plans with and without the manifest index, and prints the JSON that bench/README.md describes.

import assert from "node:assert/strict";
import { parseArgs } from "node:util";
import { collect, Runtime } from "iceplan";
import { median } from "./median.mjs";

const INDEX_SIZE = 2 ** 30;
const FIRST_LITERAL = 100;
/** How many plans follow a runtime's first. */
const REPEATS = 5;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    filter: { type: "string", default: "id >= {n}000000000 AND id < {n}100000000" },
    rounds: { type: "string", default: "3" },
  },
});
if (positionals.length !== 1 || !(Number(values.rounds) >= 1) || !values.filter.includes("{n}")) {
  console.error("usage: index.mjs TABLE [--filter TEXT with {n}] [--rounds N]");
  process.exit(2);
}

/** Plans each filter in turn on a new runtime, and returns each plan's time and paths. */
async function planAll(indexSize, filters) {
  const runtime = new Runtime({ indexSize });
  const [times, paths] = [[], []];
  for (const filter of filters) {
    const started = performance.now();
    const table = await runtime.openTable(positionals[0]);
    const tasks = await collect(table.newScan().filter(filter).planFiles());
    times.push(performance.now() - started);
    paths.push(tasks.map((task) => task.file.path));
  }
  return { times, paths };
}

const times = { first: [], building: [], unindexed: [], indexed: [] };
const tasks = [];
let literal = FIRST_LITERAL;
for (let round = 0; round <= Number(values.rounds); round++) {
  const filters = Array.from({ length: 1 + REPEATS }, () => values.filter.replaceAll("{n}", literal++));
  const without = await planAll(0, filters);
  const indexed = await planAll(INDEX_SIZE, filters);
  assert.deepEqual(indexed.paths, without.paths, "the index changed a plan");
  if (round === 0) continue; // It warms the engine up.
  times.first.push(without.times[0]);
  times.building.push(indexed.times[0]);
  times.unindexed.push(...without.times.slice(1));
  times.indexed.push(...indexed.times.slice(1));
  tasks.push(...indexed.paths.map((paths) => paths.length));
}

const ms = Object.fromEntries(Object.entries(times).map(([name, all]) => [name, median(all)]));
const report = {
  "unindexed-over-indexed": ms.unindexed / ms.indexed,
  "building-over-unindexed": ms.building / ms.first,
  "median-ms": ms,
  "median-tasks": median(tasks),
};
console.log(JSON.stringify(report));
