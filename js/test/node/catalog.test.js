// java.test.js runs the client against Iceberg's own catalog. These are the cases that it cannot stage.

import assert from "node:assert/strict";
import { test } from "node:test";
import { loadTable, RestCatalog } from "iceplan";
import { rawMember } from "../../src/json.js";
import { SAMPLE, SAMPLE_FILES } from "../support/paths.js";
import { contents } from "../support/plans.js";
import { serve } from "../support/server.js";
import { filesOf, mockCatalog, mockS3, vendedTable } from "../support/stores.js";

test("a table is read with vended credentials, and its ids keep every digit", async (t) => {
  const objects = await filesOf(SAMPLE, "db/events");
  const uri = await serve(t, mockCatalog(vendedTable(objects, await serve(t, mockS3(objects))), "right"));
  const table = await loadTable(new RestCatalog({ uri, token: "right" }), "db.events");
  assert.deepEqual([table.name, table.currentSnapshot.snapshotId], ["db.events", 6727951679239393124n]);
  assert.equal((await contents(table.newScan())).length, SAMPLE_FILES);

  await assert.rejects(loadTable(new RestCatalog({ uri, token: "wrong" }), "db.events"), { code: "unauthorized" });
  await assert.rejects(loadTable(new RestCatalog({ uri, token: "right" }), "db.x"), {
    code: "not-found",
    message: /db\.x.*does not exist/,
  });
});

test("a table that only its server may plan is refused", async (t) => {
  const mode = (name) => ({ "scan-planning-mode": name });
  const load = async (defaults, config) => {
    const answer = JSON.stringify({ defaults, config, "metadata-location": "s3://b/1.json" });
    const uri = await serve(t, (_, response) => response.end(answer));
    return new RestCatalog({ uri }).loadTable("db.events");
  };
  await assert.rejects(load({}, mode("server")), { code: "unsupported" });
  await assert.rejects(load(mode("server"), {}), { code: "unsupported" });
  assert.equal((await load(mode("server"), mode("client"))).metadataLocation, "s3://b/1.json");
});

test("a commit is sent once, and is refused only when that is certain", async (t) => {
  const cases = [
    [409, "refused"],
    [400, "refused"],
    [403, "refused"],
    [408, "unknown"],
    [500, "unknown"],
    [503, "unknown"],
    ["cut", "unknown"],
    [200, "unknown"],
  ];
  for (const [status, expected] of cases) {
    let posts = 0;
    const uri = await serve(t, (request, response) => {
      if (request.method === "GET") return response.end("{}");
      posts++;
      if (status === "cut") request.socket.destroy();
      else response.writeHead(status).end("not JSON");
    });
    const { outcome, error } = await new RestCatalog({ uri }).commit("db.events", { request: "{}" });
    assert.deepEqual([outcome, error.code === "conflict", posts], [expected, status === 409, 1], `status ${status}`);
  }
});

test("a revoked token is replaced, and listings are paged", async (t) => {
  let issued = 0;
  const uri = await serve(t, ({ url, headers }, response) => {
    if (url === "/v1/oauth/tokens") return response.end(`{"access_token":"t${++issued}","expires_in":3600}`);
    if (headers.authorization !== "Bearer t2") return response.writeHead(401).end();
    const pages = {
      "/v1/config?warehouse=a+b": {},
      "/v1/namespaces?parent=a%1Fb": { namespaces: [["a", "b", "c"]], "next-page-token": "more" },
      "/v1/namespaces?parent=a%1Fb&pageToken=more": { namespaces: [["a", "b", "d"]] },
    };
    response.end(JSON.stringify(pages[url]));
  });
  const catalog = new RestCatalog({ uri, warehouse: "a b", credential: "id:secret" });
  assert.deepEqual([await catalog.listNamespaces("a.b"), issued], [["a.b.c", "a.b.d"], 2]);
});

test("the metadata is cut out of an answer by structure, not by looks", () => {
  const metadata = '{"a":"}\\"{","b":[{"c":12345678901234567890}]}';
  assert.equal(
    rawMember(`{"x":"metadata","config":{"metadata":{}},"metadata" : ${metadata},"y":{}}`, "metadata"),
    metadata,
  );
  assert.equal(rawMember('{"metadata":null,"config":{}}', "metadata"), undefined);
});
