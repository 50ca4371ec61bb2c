/** @import { Storage } from "../contracts.js" */
import { AwsV4Signer } from "aws4fetch";
import { randomBytes, toHex, unshared } from "../bytes.js";
import { IceplanError } from "../errors.js";
import { checkKeys } from "../failures.js";
import { readHttpRange } from "./ranges.js";
import { codeOfStatus, send, withRetries } from "./request.js";

/**
 * Without keys, requests are anonymous. Credentials are never looked for elsewhere.
 *
 * @typedef {object} S3Options
 * @property {string} [accessKeyId]
 * @property {string} [secretAccessKey]
 * @property {string} [sessionToken]
 * @property {string} [region] Default: `us-east-1`.
 * @property {string} [endpoint] Of a compatible store, such as `http://localhost:9000`.
 * @property {boolean} [pathStyle] Puts the bucket in the path. Default: true with an endpoint.
 */

/**
 * Storage for S3 and compatible stores. Give it for the scheme `s3`, and `s3a` or `s3n` if a table
 * uses them.
 *
 * @param {S3Options} [options]
 * @returns {Required<Storage>}
 */
export function s3Storage(options = {}) {
  const keys = ["accessKeyId", "secretAccessKey", "sessionToken", "region", "endpoint", "pathStyle"];
  checkKeys("s3Storage", options, keys);
  const client = new Client(options);
  /** @type {Set<string>} The buckets that are known to enforce conditional puts. */
  const exclusive = new Set();

  return {
    readRange: (path, offset, length, signal) =>
      readHttpRange((headers) => client.request(path, { headers, signal }, [416]), offset, length),

    async list(folder, signal) {
      const { bucket, key } = parse(folder);
      const prefix = key && `${key.replace(/\/$/, "")}/`;
      const names = [];
      let token;
      do {
        const query = { "list-type": "2", delimiter: "/", prefix, ...(token && { "continuation-token": token }) };
        const page = await (await client.request(`s3://${bucket}`, { query, signal })).text();
        for (const found of elements(page, "Key")) names.push(found.slice(prefix.length));
        [token] = elements(page, "NextContinuationToken");
      } while (token);
      return names.filter(Boolean);
    },

    async create(path, data, signal) {
      const { bucket } = parse(path);
      if (!exclusive.has(bucket)) await requireConditionalPuts(client, path, signal);
      exclusive.add(bucket);
      if (!(await client.putIfAbsent(path, data, signal)))
        throw new IceplanError("already-exists", "it already exists");
    },

    async replace(path, data, signal) {
      await client.request(path, { method: "PUT", body: data, signal });
    },

    async delete(path, signal) {
      await client.request(path, { method: "DELETE", signal });
    },
  };
}

/**
 * Some stores ignore `If-None-Match`, and would let two commits both win.
 *
 * @param {Client} client
 * @param {string} beside
 * @param {AbortSignal} signal
 */
async function requireConditionalPuts(client, beside, signal) {
  const probe = beside.replace(/[^/]*$/, `.iceplan-${toHex(randomBytes(8))}.tmp`);
  try {
    await client.putIfAbsent(probe, Uint8Array.of(1), signal);
    if (await client.putIfAbsent(probe, Uint8Array.of(2), signal)) {
      throw new IceplanError("unsupported", "the store ignores conditional puts, so a commit could overwrite another");
    }
  } finally {
    await client.request(probe, { method: "DELETE" }).catch(() => {}); // Nothing refers to a leftover.
  }
}

/** Signs and sends requests. */
class Client {
  #options;
  /** Signing keys, which are dear to derive. */
  #cache = new Map();

  /** @param {S3Options} options */
  constructor({ region, endpoint, ...options }) {
    if (Boolean(options.accessKeyId) !== Boolean(options.secretAccessKey)) {
      throw new IceplanError("invalid-argument", "s3Storage needs both accessKeyId and secretAccessKey, or neither");
    }
    if (endpoint && !/^https?:\/\/[^/]/.test(endpoint)) {
      throw new IceplanError("invalid-argument", "the S3 endpoint must start with http:// or https://");
    }
    this.#options = { ...options, endpoint, region: region || "us-east-1" };
  }

  /**
   * @param {string} path
   * @param {Uint8Array} body
   * @param {AbortSignal} signal
   */
  async putIfAbsent(path, body, signal) {
    const headers = { "if-none-match": "*" };
    const response = await this.request(path, { method: "PUT", headers, body, signal }, [412]);
    await response.body?.cancel();
    return response.ok;
  }

  /**
   * @param {string} path
   * @param {{ method?: string, query?: Record<string, string>, headers?: Record<string, string>, body?: Uint8Array, signal?: AbortSignal }} request
   * @param {number[]} [expected] Statuses that are no failure, besides those from 200 to 299.
   */
  async request(path, { method = "GET", query = {}, headers = {}, body, signal }, expected = []) {
    const pairs = Object.entries(query).map(([name, value]) => `${name}=${escapeSegment(value)}`);
    const url = this.#url(path) + (pairs.length > 0 ? `?${pairs.join("&")}` : "");
    const response = await withRetries(async () => {
      const signed = await this.#sign(url, method, headers);
      return send(url, {
        method,
        headers: signed,
        body: body && unshared(body),
        signal,
        redirect: "manual",
        cache: "no-store",
      });
    });
    if (response.ok || expected.includes(response.status)) return response;
    throw await refusal(response);
  }

  /** @param {string} path */
  #url(path) {
    const { bucket, key } = parse(path);
    const { region, endpoint } = this.#options;
    // A name with dots would not match the certificate as a subdomain.
    const pathStyle = this.#options.pathStyle ?? (Boolean(endpoint) || bucket.includes("."));
    const base = (endpoint || `https://s3.${region}.amazonaws.com`).replace(/\/$/, "");
    const root = pathStyle ? `${base}/${bucket}` : base.replace("://", `://${bucket}.`);
    return `${root}/${key.split("/").map(escapeSegment).join("/")}`;
  }

  /**
   * @param {string} url
   * @param {string} method
   * @param {Record<string, string>} headers
   */
  async #sign(url, method, headers) {
    const { accessKeyId, secretAccessKey, sessionToken, region } = this.#options;
    if (!accessKeyId || !secretAccessKey) return headers;
    const credentials = { accessKeyId, secretAccessKey, sessionToken };
    const signer = new AwsV4Signer({ url, method, headers, ...credentials, region, service: "s3", cache: this.#cache });
    return (await signer.sign()).headers;
  }
}

/** @param {string} path */
function parse(path) {
  const [, bucket, key = ""] = /^[^:]+:\/\/([\w.-]+)(?:\/(.*))?$/s.exec(path) ?? [];
  if (!bucket) throw new IceplanError("invalid-argument", "it does not name a bucket");
  return { bucket, key };
}

/** @param {string} text */
function escapeSegment(text) {
  return encodeURIComponent(text).replace(/[!'()*]/g, (c) => `%${c.charCodeAt(0).toString(16).toUpperCase()}`);
}

/**
 * The body of a refusal may quote the request's credentials, so only its code is kept.
 *
 * @param {Response} response
 */
async function refusal(response) {
  const { status } = response;
  const [code = "no reason given"] = elements(await response.text(), "Code");
  if (code === "NoSuchBucket") return new IceplanError("storage", "the bucket does not exist");
  if (response.type === "opaqueredirect" || status === 301 || code === "AuthorizationHeaderMalformed") {
    return new IceplanError("storage", "the bucket is in another region: set its region");
  }
  const kind = status === 501 ? "unsupported" : /Token/.test(code) ? "unauthorized" : codeOfStatus(status);
  return new IceplanError(kind, `the store answered ${status} (${code})`);
}

/** @type {Record<string, string>} */
const ENTITIES = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };

/**
 * Returns the text of the elements with a name. Workers and Node have no XML parser.
 *
 * @param {string} xml
 * @param {string} name
 * @returns {string[]}
 */
function elements(xml, name) {
  return Array.from(xml.matchAll(new RegExp(`<${name}>([^<]*)</${name}>`, "g")), ([, text = ""]) =>
    text.replace(/&(#x?)?(\w+);/g, (whole, numeric, body) =>
      numeric ? String.fromCodePoint(Number.parseInt(body, numeric === "#x" ? 16 : 10)) : (ENTITIES[body] ?? whole),
    ),
  );
}
