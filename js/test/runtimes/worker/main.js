// The Worker that workerd.test.js drives. A request names one of these functions, and holds its argument.

import { env } from "cloudflare:workers";
import { compileModule, folderStorage, openTable, Runtime, r2Storage } from "iceplan";
import module from "iceplan/iceplan.wasm";
import { runCases, SHARD_SIZE } from "../../support/conformance.js";
import { callStore, connectCatalog, connectStore, resultOf } from "../../support/http-clients.js";
import { runContractCase } from "./contract.js";

const r2 = r2Storage({ lake: env.LAKE });
const runtime = new Runtime({ module, shardSize: SHARD_SIZE });
const CLIENTS = { store: connectStore, catalog: connectCatalog, r2: () => (call) => callStore(r2, call) };
const clients = new Map();

const FUNCTIONS = {
  cases: async ({ location, jsonl }) => runCases(await runtime.openTable(location), jsonl),

  contract: runContractCase,

  /** A client outlives the request that made it, as one in a module's scope does. */
  async call({ id, kind, c, call, now }) {
    const { now: realNow } = Date;
    Date.now = () => now;
    try {
      return await resultOf(() => {
        if (!clients.has(id)) clients.set(id, CLIENTS[kind](c));
        return clients.get(id)(call);
      });
    } finally {
      Date.now = realNow;
    }
  },

  async fill(keys) {
    await Promise.all(keys.map((key) => env.LAKE.put(key, "")));
  },

  withoutModule: (location) => resultOf(() => openTable(location)),

  async overTheCap(memory) {
    const folder = folderStorage([["big/v1.metadata.json", new Blob(["{", " ".repeat(memory), "}"])]]);
    let used;
    const onUsage = (usage) => {
      used = usage.memory;
    };
    const options = { module: await compileModule(module), storage: { folder }, policy: { memory }, onUsage };
    return { ...(await resultOf(() => openTable("folder://big", options))), used };
  },
};

export default {
  async fetch(request) {
    const name = new URL(request.url).pathname.slice(1);
    try {
      return Response.json((await FUNCTIONS[name](await request.json())) ?? null);
    } catch (error) {
      return new Response(error.stack, { status: 500 });
    }
  },
};
