import assert from "node:assert/strict";
import { test } from "node:test";
import { platform } from "#platform";
import { AllowList } from "../../src/call/allow-list.js";
import { NAMED_PLACES } from "../../src/policy.js";
import { arrange } from "../../viewer/src/warehouse/order.js";
import { Survey } from "../../viewer/src/warehouse/survey.js";
import { catalogTables } from "../../viewer/src/worker/catalog-tables.js";

test("a survey checks three tables at once, goes past failures, and resumes where it stopped", async () => {
  const open = new Map();
  const client = {
    request(method, { name = method }, listener) {
      open.set(name, listener);
      return () => open.delete(name);
    },
  };
  const answer = async (name, reply) => {
    open.get(name)(reply);
    open.delete(name);
    await null;
  };
  const survey = new Survey(() => client, {});
  const leave = survey.watch(() => {});
  await answer("tables", { value: { names: [..."abcdef"], failures: [] } });
  assert.deepEqual([...open.keys()], [..."abc"]);
  await answer("b", { error: { code: "corrupt" } });
  await answer("a", { value: { findings: [] } });
  assert.deepEqual([...open.keys()], [..."cde"]);

  survey.cancel();
  assert.equal(open.size, 0);
  survey.resume();
  assert.deepEqual([...open.keys()], [..."cde"]);
  leave();
  assert.equal(open.size, 0);
  survey.watch(() => {});
  assert.deepEqual([...open.keys()], [..."cde"]);
});

test("tables are ordered with unknown values last, in both directions", () => {
  const entries = [
    { name: "t10", checkup: { findings: [], files: 5 } },
    { name: "t9", checkup: { findings: [{ check: "small-files", severity: "high" }], files: 70 } },
    { name: "t1" },
    { name: "t2", error: {} },
  ];
  const names = (by, reversed, search = "") => arrange(entries, search, { by, reversed }).map(({ name }) => name);
  assert.deepEqual(names("name", false), ["t1", "t2", "t9", "t10"]);
  assert.deepEqual(names("health", false), ["t2", "t9", "t10", "t1"]);
  assert.deepEqual(names("files", true), ["t10", "t9", "t1", "t2"]);
  assert.deepEqual(names("name", false, " Small T"), ["t9"]);
});

test("a catalog is listed past a namespace that fails, and one that repeats its top ones", async () => {
  const catalog = {
    listNamespaces: async (parent) => (parent === "a" ? ["a.x"] : ["a", "b", "c"]),
    listTables: async (namespace) => (namespace === "b" ? Promise.reject(new Error("forbidden")) : [`${namespace}.t`]),
  };
  assert.deepEqual(await catalogTables(catalog), {
    names: ["a.t", "a.x.t", "c.t"],
    failures: ["cannot look for tables in b: forbidden"],
  });
});

test("without a disk, only a listed file: URL allows local paths, by their text", async (t) => {
  const { local } = platform;
  platform.local = undefined;
  t.after(() => Object.assign(platform, { local }));
  const list = new AllowList(["file:///lake", NAMED_PLACES], ["/named"]);
  for (const path of ["/lake/t/x", "file:/lake/x", "file:///lake/x"])
    assert.equal(await list.check(path, "follow"), path);
  for (const path of ["/lakes/x", "/lake/../x", "/named/x"]) assert.equal(await list.check(path, "follow"), null, path);
});
