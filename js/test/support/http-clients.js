// The client's side of the contract's Catalog and Store cases. It works in a Worker too.

import assert from "node:assert/strict";
import { httpStorage, RedirectError, RestCatalog, s3Storage } from "iceplan";

const S3_OPTIONS = {
  "s3.endpoint": "endpoint",
  "s3.region": "region",
  "s3.access-key-id": "accessKeyId",
  "s3.secret-access-key": "secretAccessKey",
  "s3.session-token": "sessionToken",
  "s3.sse.type": "sseType",
  "s3.sse.key": "sseKey",
  "s3.acl": "acl",
};

const STORES = {
  http: () => httpStorage(),
  s3: (settings) => s3Storage(optionsOf(settings, S3_OPTIONS)),
};

/** Returns a function that makes the calls of a Store case. */
export function connectStore({ client, settings }) {
  const store = STORES[client](settings);
  return (call) => callStore(store, call);
}

const OPTIONS = {
  uri: "uri",
  warehouse: "warehouse",
  "rest.auth.type": "authType",
  token: "token",
  credential: "credential",
  "oauth2-server-uri": "oauth2ServerUri",
  scope: "scope",
  audience: "audience",
  resource: "resource",
};

const SIGV4 = { "rest.signing-region": "region", "rest.signing-name": "service" };
const KEYS = {
  "rest.access-key-id": "accessKeyId",
  "rest.secret-access-key": "secretAccessKey",
  "rest.session-token": "sessionToken",
};

const OWN_STORE = {
  "s3.endpoint": "endpoint",
  "s3.access-key-id": "accessKeyId",
  "s3.secret-access-key": "secretAccessKey",
};

function open(settings) {
  const left = new Map(Object.entries(settings));
  const take = (wanted) => {
    const taken = [...left].filter(([key]) => wanted(key));
    for (const [key] of taken) left.delete(key);
    return taken;
  };
  const among = (names) => optionsOf(Object.fromEntries(take((key) => key in names)), names);

  const headers = take((key) => key.startsWith("header.")).map(([key, value]) => [key.slice("header.".length), value]);
  const sigv4 = { ...among(SIGV4), credentials: among(KEYS) };
  const { signs, remoteSigning } = among({
    "rest.sigv4-enabled": "signs",
    "s3.remote-signing-enabled": "remoteSigning",
  });
  const ownStore = s3Storage(among(OWN_STORE));
  const options = optionsOf(Object.fromEntries(left), OPTIONS);
  const catalog = new RestCatalog({
    ...options,
    headers: Object.fromEntries(headers),
    sigv4: signs === "true" || options.authType === "sigv4" ? sigv4 : undefined,
    remoteSigning: remoteSigning !== "false",
  });
  return { catalog, ownStore };
}

/** Returns a function that makes the calls of a Catalog case. */
export function connectCatalog({ settings }) {
  const { catalog, ownStore } = open(settings);
  let table;
  return async (call) => {
    switch (call.do) {
      case "load":
        table = await catalog.loadTable(call.name);
        return {
          "metadata-location": table.metadataLocation,
          metadata: new TextDecoder().decode(table.metadata),
          "read-only": table.readOnly,
        };
      case "commit": {
        const { outcome, error, metadataLocation } = await catalog.commit(call.name, { request: call.data });
        return { outcome, error, "metadata-location": metadataLocation };
      }
      case "list-namespaces":
        return { names: await catalog.listNamespaces(call.name) };
      case "list-tables":
        return { names: await catalog.listTables(call.name) };
      default:
        return callStore(table.storage ?? table.storageForWriting(ownStore, call.path), call);
    }
  };
}

/** Returns what a call gave or threw, in the words of the cases. */
export async function resultOf(call) {
  try {
    const { error, ...result } = (await call()) ?? {};
    return { ...result, error: error?.code, message: error?.message };
  } catch (error) {
    if (error instanceof RedirectError) return { redirect: error.location };
    return { error: error.code ?? error.name, message: error.message };
  }
}

/** Makes one of a store's calls. */
export async function callStore(store, { do: method, path, offset = 0, length = 0, data = "" }) {
  const { signal } = new AbortController();
  if (method === "read") {
    const range = await store.readRange(path, offset, length, signal);
    return { data: new TextDecoder().decode(range.data), size: range.size };
  }
  if (method === "list") return { names: await store.list(path, signal) };
  if (method === "delete") return store.delete(path, signal);
  return store[method](path, new TextEncoder().encode(data), signal);
}

/** Returns options from Iceberg's properties, given the option's name for each. */
function optionsOf(settings, names) {
  const nameOf = (key) => names[key] ?? assert.fail(`the runner has no option for ${key}`);
  return Object.fromEntries(Object.entries(settings ?? {}).map(([key, value]) => [nameOf(key), value]));
}
