// Runs the contract's Catalog and Store cases, whose format testdata/contract/README.md describes.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { contract } from "./contract.js";
import { resultOf } from "./http-clients.js";
import { ROOT } from "./paths.js";
import { serve } from "./server.js";

/** Tests each case of the files that start with a prefix. `connect(case)` returns a function that makes a call. */
export function httpCases(prefix, connect) {
  const files = readdirSync(join(ROOT, "testdata/contract")).filter((name) => name.startsWith(prefix));
  assert.notDeepEqual(files, []);
  for (const file of files) contract(file.replace(/\.json$/, ""), (c, t) => run(c, t, connect));
}

async function run(template, t, connect) {
  const script = new Script();
  let source = JSON.stringify(template);
  for (const name of ["A", "B", "C"]) {
    const origin = await serve(t, (request, response) => script.answer(request, response));
    source = source.replaceAll(`{${name}}`, origin).replaceAll(`{${name}.host}`, new URL(origin).host);
  }
  const c = JSON.parse(source);
  script.left = (c.http ?? []).flatMap((exchange) => Array(exchange.times ?? 1).fill(exchange));

  let seconds = 0;
  t.mock.method(Date, "now", () => 1000 * seconds);
  let client;
  for (const call of c.calls) {
    seconds = call.at ?? seconds;
    const got = await resultOf(() => {
      client ??= connect(c);
      return client(call);
    });
    assert.deepEqual(script.faults, []);
    assert.ok(matches({ error: null, ...call.want }, got), `${JSON.stringify(call)} gave ${JSON.stringify(got)}`);
    assert.doesNotMatch(got.message ?? "", /hush/);
  }
  const unsent = script.left.filter(({ optional }) => !optional);
  assert.deepEqual(unsent, []);
}

/** An object may have more keys than are wanted, null wants nothing there, and a star stands for any text. */
function matches(want, got) {
  if (typeof want === "string") {
    const pattern = want.replace(/[^\w*]/g, "\\$&").replaceAll("*", ".*");
    return typeof got === "string" && new RegExp(`^${pattern}$`, "s").test(got);
  }
  if (Array.isArray(want)) return want.length === got?.length && want.every((item, i) => matches(item, got[i]));
  if (want && typeof want === "object") return Object.keys(want).every((key) => matches(want[key], got?.[key]));
  return want === (got ?? null);
}

/** The exchanges of one case, which all its origins share. */
class Script {
  left = [];
  faults = [];
  #last = 0;

  async answer(request, response) {
    const [, path, query] = /^([^?]*)\??(.*)$/.exec(request.url);
    const line = `${request.method} http://${request.headers.host}${path}`;
    const body = await text(request);
    while (this.left[0]?.optional && !matches(this.left[0].request, line)) this.left.shift();
    if (!matches(this.left[0]?.request, line)) {
      this.faults.push(`${line} was not expected`);
      return response.writeHead(418).end();
    }
    const next = this.left.shift();
    const got = {
      query: Object.fromEntries(new URLSearchParams(query)),
      "raw-query": query,
      headers: request.headers,
      body,
      form: Object.fromEntries(new URLSearchParams(body)),
      json: await new Response(body).json().catch(() => null),
    };
    if (!matches(next.with ?? {}, got)) this.faults.push(`${line} came with ${JSON.stringify(got)}`);
    if (performance.now() - this.#last < (next["after-ms"] ?? 0)) this.faults.push(`${line} came too soon`);
    this.#last = performance.now();
    reply(response, next.reply ?? {});
  }
}

function reply(response, { status = 200, headers, body = "", fault }) {
  if (fault === "hang-up") return response.destroy();
  const plain = Buffer.from(typeof body === "string" ? body : JSON.stringify(body));
  const data = fault === "gzip" ? gzipSync(plain) : plain;
  const length = fault === "no-length" ? {} : { "content-length": data.length };
  response.writeHead(status, { connection: "close", ...length, ...headers });
  if (fault === "cut") response.write(data.subarray(0, data.length / 2), () => response.destroy());
  else response.end(data);
}
