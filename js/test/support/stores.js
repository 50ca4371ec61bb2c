import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { IceplanError } from "iceplan";
import { sendRange } from "./server.js";

/** Returns a table's metadata files, by their paths below a prefix. */
export async function filesOf(table, prefix) {
  const names = await readdir(join(table, "metadata"));
  const read = async (name) => [`${prefix}/metadata/${name}`, await readFile(join(table, "metadata", name))];
  return new Map(await Promise.all(names.map(read)));
}

/** Storage over a map from URL to bytes. */
export function memoryStorage(files) {
  return {
    async readRange(path, offset, length) {
      const data = files.get(path);
      if (!data) throw new IceplanError("not-found", "no such file");
      return { data: data.subarray(offset, offset + length), size: data.length };
    },
    async create(path, data) {
      if (files.has(path)) throw new IceplanError("already-exists", "it exists");
      files.set(path, data);
    },
    async replace(path, data) {
      files.set(path, data);
    },
    async delete(path) {
      files.delete(path);
    },
  };
}

export const KEYS = { accessKeyId: "TESTKEY", secretAccessKey: "test-secret" };

export const CORS = {
  "access-control-allow-origin": "*",
  "access-control-allow-headers": "authorization, range, x-amz-content-sha256, x-amz-date, x-iceberg-access-delegation",
};

/**
 * Returns a handler that plays S3 with one bucket, `warehouse`, over a map from key to bytes. It lists
 * two keys a page, and checks who signed but not the signature.
 */
export function mockS3(objects, { conditionalPuts = true } = {}) {
  return async (request, response) => {
    const reply = (status, body) => response.writeHead(status, CORS).end(body);
    const refuse = (status, code) => reply(status, `<Error><Code>${code}</Code></Error>`);
    const url = new URL(request.url, "http://localhost");
    const [, bucket, ...segments] = url.pathname.split("/");
    const key = segments.map(decodeURIComponent).join("/");

    if (request.method === "OPTIONS") return reply(204);
    if (!request.headers.authorization?.includes(`Credential=${KEYS.accessKeyId}/`)) return refuse(403, "AccessDenied");
    if (bucket !== "warehouse") return refuse(404, "NoSuchBucket");
    if (url.searchParams.has("list-type")) return reply(200, listing(objects, url.searchParams));
    if (request.method === "GET") {
      return objects.has(key)
        ? sendRange(response, objects.get(key), request.headers.range, CORS)
        : refuse(404, "NoSuchKey");
    }
    const body = await buffer(request);
    if (conditionalPuts && request.headers["if-none-match"] && objects.has(key))
      return refuse(412, "PreconditionFailed");
    if (request.method === "PUT") objects.set(key, body);
    else objects.delete(key);
    reply(200);
  };
}

function listing(objects, query) {
  const keys = [...objects.keys()].filter((key) => key.startsWith(query.get("prefix"))).sort();
  const start = Number(query.get("continuation-token"));
  const page = keys
    .slice(start, start + 2)
    .map((key) => `<Contents><Key>${key.replaceAll("&", "&amp;")}</Key></Contents>`);
  const next = start + 2 < keys.length ? `<NextContinuationToken>${start + 2}</NextContinuationToken>` : "";
  return `<ListBucketResult>${page.join("")}${next}</ListBucketResult>`;
}

/** Returns a handler that plays a REST catalog whose one table, `db.events`, is the given answer. */
export function mockCatalog(loadTableResult, token) {
  return (request, response) => {
    const reply = (status, body) => response.writeHead(status, CORS).end(body);
    if (request.method === "OPTIONS") return reply(204);
    if (request.headers.authorization !== `Bearer ${token}`) return reply(401, "{}");
    if (request.url === "/v1/config") return reply(200, '{"overrides":{"prefix":"main"}}');
    if (request.url === "/v1/main/namespaces/db/tables/events") return reply(200, loadTableResult);
    reply(404, '{"error":{"message":"Table does not exist"}}');
  };
}

/** What a catalog says of a table in the mock S3, with the credentials to read it. */
export function vendedTable(objects, endpoint) {
  const [key, metadata] = [...objects].findLast(([key]) => key.endsWith(".metadata.json"));
  const config = {
    "s3.endpoint": endpoint,
    "s3.access-key-id": KEYS.accessKeyId,
    "s3.secret-access-key": KEYS.secretAccessKey,
  };
  return `{"metadata-location":"s3://warehouse/${key}","config":${JSON.stringify(config)},"metadata":${metadata}}`;
}
