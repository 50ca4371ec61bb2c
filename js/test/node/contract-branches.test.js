import assert from "node:assert/strict";
import { Runtime } from "iceplan";
import { contract } from "../support/contract.js";
import { copyOf, SAMPLE } from "../support/paths.js";
import { contents } from "../support/plans.js";

const runtime = new Runtime();
const headsOf = (table) => Object.fromEntries(table.refs.map((ref) => [ref.name, ref.snapshotId]));

contract("branches", async (c, t) => {
  const location = await copyOf(t, SAMPLE);
  const before = await runtime.openTable(location);
  let rewrite = (await runtime.openTable(location)).rewriteManifests();
  if ("branch" in c) rewrite = rewrite.branch(c.branch);
  if ("min-manifests" in c) rewrite = rewrite.minManifests(c["min-manifests"]);
  const result = c.error ? await assert.rejects(rewrite.execute(), { code: c.error }) : await rewrite.execute();

  const [after, expected] = [await runtime.openTable(location), headsOf(before)];
  if (c.moves) {
    assert.equal(result.branch, c.moves);
    assert.equal(result.snapshot.parentSnapshotId, expected[c.moves]);
    assert.deepEqual(await contents(after.newScan().useRef(c.moves)), await contents(before.newScan().useRef(c.moves)));
    expected[c.moves] = result.snapshot.snapshotId;
  }
  assert.deepEqual(headsOf(after), expected);
});
