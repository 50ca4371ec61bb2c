// The real guest never misbehaves, so these tests make its requests by hand.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Call } from "../../src/call/call.js";
import { Rewriter } from "../../src/call/rewriter.js";
import { Writer } from "../../src/call/writer.js";
import { resolvePolicy } from "../../src/policy.js";
import { memoryStorage } from "../support/stores.js";

const at = (name) => `mem://t/metadata/${name}`;
const data = Uint8Array.of(1);
const commit = { baseLocation: at("v2.metadata.json"), metadataLocation: at("v3.metadata.json"), metadata: data };

function setUp(request = {}) {
  const files = new Map(["m.avro", "v1.metadata.json", "v2.metadata.json"].map((name) => [at(name), Uint8Array.of(0)]));
  const context = { policy: resolvePolicy({}), storage: new Map([["mem", memoryStorage(files)]]), origin: {} };
  const source = { "metadata-location": commit.baseLocation };
  const call = new Call({ context, source, view: { named: ["mem://t"] } }, "rewrite", {});
  return { files, before: new Map(files), call, writer: new Writer(call, request), scope: call.scope };
}

test("the guest cannot change what it did not write", async () => {
  const { files, before, writer, scope } = setUp();
  await assert.rejects(writer.write({ path: at("m.avro"), data }, scope), { code: "already-exists" });
  for (const attempt of [
    () => writer.delete({ paths: [at("m.avro")] }, scope),
    () => writer.delete({ paths: [at("v1.metadata.json")], expired: true }, scope),
    () => writer.move({ from: at("m.avro"), to: at("n.avro") }, scope),
    () => writer.write({ path: at("m.avro"), data, replace: true }, scope),
    () => writer.write({ path: at("version-hint.text"), data, replace: true }, scope),
    () => writer.write({ path: "mem://t/data/a.parquet", data }, scope),
  ]) {
    await assert.rejects(attempt, { code: "denied" });
  }
  assert.deepEqual(files, before);
});

test("after a commit, only older metadata files may expire", async () => {
  const { files, writer, scope } = setUp();
  assert.equal((await writer.commit(commit, scope)).outcome, "committed");
  await assert.rejects(writer.delete({ paths: [...files.keys()], expired: true }, scope), { code: "denied" });
  assert.deepEqual([...files.keys()], [at("m.avro"), commit.baseLocation, commit.metadataLocation]);
});

test("a commit on a base that has been deleted is a conflict", async () => {
  const { files, writer, scope } = setUp();
  files.delete(commit.baseLocation);
  const { outcome, error } = await writer.commit(commit, scope);
  assert.deepEqual([outcome, error.code, files.has(commit.metadataLocation)], ["refused", "conflict", false]);
});

test("a guest that dies after a conflict leaves its files, since its look may have failed", async () => {
  const { files, call } = setUp();
  const taken = { "base-location": at("v1.metadata.json"), "metadata-location": at("v2.metadata.json") };
  const steps = [
    { kind: "write", body: { path: at("n.avro"), data } },
    { kind: "commit", body: { ...taken, metadata: data } },
    { kind: "now" },
  ];
  const instance = { alive: false, size: 0, send: () => steps.shift() ?? assert.fail("a trap") };
  call.context.pool = { take: async () => instance, give() {} };
  await assert.rejects(new Rewriter(call, {}).run(), { code: "commit-unknown" });
  assert.ok(files.has(at("n.avro")));
});

test("a dry run can neither write nor commit", async () => {
  const { files, before, writer, scope } = setUp({ "dry-run": true });
  await assert.rejects(writer.write({ path: at("n.avro"), data }, scope), { code: "denied" });
  assert.equal((await writer.commit(commit, scope)).outcome, "refused");
  assert.deepEqual(files, before);
});

test("a file written in parts appears whole", async () => {
  const { files, writer, scope } = setUp();
  await writer.write({ path: at("n.avro"), data, more: true }, scope);
  assert.ok(!files.has(at("n.avro")));
  await writer.write({ path: at("n.avro"), data: Uint8Array.of(2) }, scope);
  assert.deepEqual(files.get(at("n.avro")), Uint8Array.of(1, 2));
});
