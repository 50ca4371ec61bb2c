/** @import { CatalogTable, Commit, CommitResult, Storage } from "../contracts.js" */
/** @import { S3Options } from "../storage/s3.js" */
import { IceplanError } from "../errors.js";
import { checkKeys } from "../failures.js";
import { rawMember } from "../json.js";
import { s3Storage } from "../storage/s3.js";
import { parse, refusal, Session } from "./session.js";

/**
 * Where a REST catalog is, and how to log in to it.
 *
 * @typedef {object} RestCatalogOptions
 * @property {string} uri Without the `/v1`.
 * @property {string} [warehouse]
 * @property {string} [token] A bearer token.
 * @property {string} [credential] `id:secret` for OAuth2 client credentials, renewed as needed.
 * @property {string} [oauth2ServerUri] Default: the catalog's own token endpoint.
 * @property {string} [scope] Default: `catalog`.
 * @property {Record<string, string>} [headers] Sent with every request to the catalog.
 * @property {Pick<S3Options, "region" | "endpoint" | "pathStyle">} [s3] Settings for vended
 *   credentials, which replace those that the catalog gives.
 * @property {(url: string, init: RequestInit) => Promise<Response>} [fetch]
 */

/** Statuses that say a commit was turned down. After any other, it may have been applied. */
const REFUSALS = new Set([400, 401, 403, 404, 405, 406, 409, 413, 415, 419, 422, 429]);

/**
 * A client of an Iceberg REST catalog. A table's files are read with the S3 credentials that the
 * catalog vends, or else through the runtime's storage.
 */
export class RestCatalog {
  #session;
  #s3;

  /** @param {RestCatalogOptions} options */
  constructor(options) {
    const keys = ["uri", "warehouse", "token", "credential", "oauth2ServerUri", "scope", "headers", "s3", "fetch"];
    checkKeys("a REST catalog", options, keys);
    this.#session = new Session(options);
    this.#s3 = options.s3;
  }

  /**
   * Returns the current state of a table.
   *
   * @param {string} name Such as `db.events`.
   * @param {AbortSignal} [signal]
   * @returns {Promise<CatalogTable>}
   */
  async loadTable(name, signal) {
    const delegation = { "x-iceberg-access-delegation": "vended-credentials" };
    const text = await this.#session.get(await this.#tableUrl(name, signal), signal, delegation);
    const table = parse(text);
    const metadata = rawMember(text, "metadata");
    const { properties } = await this.#session.config(signal);
    // The specification makes this binding: the server may be hiding rows.
    if ({ ...properties, ...table.config }["scan-planning-mode"]?.toLowerCase() === "server") {
      throw new IceplanError("unsupported", "the catalog lets only its own server plan this table");
    }
    return {
      metadataLocation: table["metadata-location"],
      commitStyle: "updates",
      metadata: metadata ? new TextEncoder().encode(metadata) : undefined,
      storage: this.#vended(table, properties),
    };
  }

  /**
   * Sends a commit, once.
   *
   * @param {string} name
   * @param {Commit} commit
   * @param {AbortSignal} [signal]
   * @returns {Promise<CommitResult>}
   */
  async commit(name, commit, signal) {
    let sent = false;
    try {
      const url = await this.#tableUrl(name, signal);
      const headers = { ...(await this.#session.headers(signal)), "content-type": "application/json" };
      sent = true;
      const response = await this.#session.send(url, { method: "POST", headers, body: commit.request, signal });
      if (!response.ok) {
        return { outcome: REFUSALS.has(response.status) ? "refused" : "unknown", error: await refusal(response) };
      }
      const metadataLocation = parse(await response.text())["metadata-location"];
      return { outcome: metadataLocation ? "committed" : "unknown", metadataLocation };
    } catch (error) {
      return { outcome: sent ? "unknown" : "refused", error };
    }
  }

  /**
   * Lists the namespaces at the top, or in a parent, by their whole names.
   *
   * @param {string} [parent]
   * @param {AbortSignal} [signal]
   */
  async listNamespaces(parent, signal) {
    const { root, separator } = await this.#session.config(signal);
    const url = new URL(`${root}/namespaces`);
    if (parent) url.searchParams.set("parent", parent.replaceAll(".", separator));
    /** @type {string[][]} */
    const namespaces = await this.#pages(url, "namespaces", signal);
    return namespaces.map((levels) => levels.join("."));
  }

  /**
   * Lists the tables of a namespace, by their whole names.
   *
   * @param {string} namespace
   * @param {AbortSignal} [signal]
   */
  async listTables(namespace, signal) {
    /** @type {{ namespace: string[], name: string }[]} */
    const tables = await this.#pages(new URL(await this.#tablesUrl(namespace, signal)), "identifiers", signal);
    return tables.map((table) => [...table.namespace, table.name].join("."));
  }

  /**
   * @param {URL} url
   * @param {string} key
   * @param {AbortSignal} [signal]
   */
  async #pages(url, key, signal) {
    const pages = [];
    for (;;) {
      const page = parse(await this.#session.get(url.href, signal));
      pages.push(page[key] ?? []);
      if (!page["next-page-token"]) return pages.flat();
      url.searchParams.set("pageToken", page["next-page-token"]);
    }
  }

  /**
   * @param {string} namespace
   * @param {AbortSignal} [signal]
   */
  async #tablesUrl(namespace, signal) {
    const { root, separator } = await this.#session.config(signal);
    return `${root}/namespaces/${encodeURIComponent(namespace.replaceAll(".", separator))}/tables`;
  }

  /**
   * @param {string} name
   * @param {AbortSignal} [signal]
   */
  async #tableUrl(name, signal) {
    const [, namespace, table] = /^(.+)\.([^.]+)$/s.exec(name) ?? [];
    if (!namespace || !table) throw new IceplanError("invalid-argument", "a table's name must be namespace.table");
    return `${await this.#tablesUrl(namespace, signal)}/${encodeURIComponent(table)}`;
  }

  /**
   * @param {{ "metadata-location"?: string, config?: object, "storage-credentials"?: { prefix: string, config: object }[] }} table
   * @param {Record<string, string>} catalogProperties
   * @returns {Storage | undefined}
   */
  #vended(table, catalogProperties) {
    const location = table["metadata-location"] ?? "";
    const [longest] = (table["storage-credentials"] ?? [])
      .filter(({ prefix }) => location.startsWith(prefix))
      .sort((a, b) => b.prefix.length - a.prefix.length);
    /** @type {Record<string, string | undefined>} */
    const config = { ...catalogProperties, ...table.config, ...longest?.config };
    if (!/^s3[an]?:/.test(location) || !config["s3.access-key-id"]) return undefined;
    const pathStyle = config["s3.path-style-access"];
    return s3Storage({
      accessKeyId: config["s3.access-key-id"],
      secretAccessKey: config["s3.secret-access-key"],
      sessionToken: config["s3.session-token"],
      region: this.#s3?.region || config["s3.region"] || config["client.region"],
      endpoint: this.#s3?.endpoint || config["s3.endpoint"],
      pathStyle: this.#s3?.pathStyle ?? (pathStyle ? pathStyle === "true" : undefined),
    });
  }
}
