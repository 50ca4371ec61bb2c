/** @import { RestCatalogOptions } from "./rest.js" */
import { IceplanError } from "../errors.js";
import { codeOfStatus, send, withRetries } from "../storage/request.js";

/** How long before a token expires a new one is fetched, at most, in milliseconds. */
const RENEWAL_MARGIN = 60_000;

/** The authenticated requests of one REST catalog. */
export class Session {
  #options;
  #base;
  /** @type {{ value: string, renewAt: number } | undefined} */
  #token;
  /** @type {{ root: string, separator: string, properties: Record<string, string> } | undefined} */
  #config;

  /** @param {RestCatalogOptions} options */
  constructor(options) {
    if (!/^https?:\/\/[^/]/.test(options.uri)) {
      throw new IceplanError("invalid-argument", "the catalog's URI must start with http:// or https://");
    }
    this.#options = options;
    this.#base = `${options.uri.replace(/\/+$/, "")}/v1`;
  }

  /**
   * Fetches the catalog's configuration, the first time.
   *
   * @param {AbortSignal} [signal]
   */
  async config(signal) {
    if (this.#config) return this.#config;
    const { warehouse } = this.#options;
    const query = warehouse ? `?${new URLSearchParams({ warehouse })}` : "";
    const { defaults, overrides } = parse(await this.get(`${this.#base}/config${query}`, signal));
    const properties = { ...defaults, ...overrides };
    const root = properties.prefix ? `${this.#base}/${properties.prefix}` : this.#base;
    this.#config = { root, separator: decodeURIComponent(properties["namespace-separator"] ?? "%1F"), properties };
    return this.#config;
  }

  /**
   * Returns the body of a successful answer.
   *
   * @param {string} url
   * @param {AbortSignal} [signal]
   * @param {Record<string, string>} [extra] Headers.
   */
  async get(url, signal, extra) {
    const attempt = async () => {
      const headers = { ...extra, ...(await this.headers(signal)) };
      return withRetries(() => this.send(url, { headers, signal, cache: "no-store" }));
    };
    let response = await attempt();
    if ([401, 419].includes(response.status) && this.#token) {
      await response.body?.cancel();
      this.#token = undefined;
      response = await attempt();
    }
    if (!response.ok) throw await refusal(response);
    return response.text();
  }

  /**
   * Makes a request once. A redirect is not followed, since it would carry the credentials along.
   *
   * @param {string} url
   * @param {RequestInit} init
   */
  send(url, init) {
    return send(url, { ...init, redirect: "manual" }, this.#options.fetch);
  }

  /**
   * @param {AbortSignal} [signal]
   * @returns {Promise<Record<string, string>>}
   */
  async headers(signal) {
    const { credential, headers } = this.#options;
    if (credential && (!this.#token || Date.now() >= this.#token.renewAt)) {
      this.#token = await this.#fetchToken(credential, signal);
    }
    const token = this.#token?.value ?? this.#options.token;
    return { ...headers, ...(token && { authorization: `Bearer ${token}` }) };
  }

  /**
   * @param {string} credential
   * @param {AbortSignal} [signal]
   */
  async #fetchToken(credential, signal) {
    const { oauth2ServerUri, scope = "catalog" } = this.#options;
    const colon = credential.indexOf(":");
    const body = new URLSearchParams({
      grant_type: "client_credentials",
      client_secret: credential.slice(colon + 1),
      scope,
    });
    if (colon >= 0) body.set("client_id", credential.slice(0, colon));
    const url = oauth2ServerUri || `${this.#base}/oauth/tokens`;
    const response = await withRetries(() => this.send(url, { method: "POST", body, signal }));
    const text = await response.text();
    if (!response.ok) {
      const code = response.status >= 500 ? "storage" : "unauthorized";
      throw new IceplanError(code, `the token endpoint answered ${response.status} to the client credential`);
    }
    const token = parse(text);
    const life = 1000 * (token.expires_in ?? Infinity);
    return { value: token.access_token, renewAt: Date.now() + life - Math.min(RENEWAL_MARGIN, life / 10) };
  }
}

/**
 * The parser's own message would quote the text, which may hold secrets.
 *
 * @param {string} text
 */
export function parse(text) {
  try {
    return JSON.parse(text) ?? {};
  } catch {
    throw new IceplanError("storage", "the answer is not JSON: check that the URI is that of an Iceberg REST catalog");
  }
}

/** @param {Response} response */
export async function refusal(response) {
  const { status } = response;
  const code = status === 409 ? "conflict" : status === 419 ? "unauthorized" : codeOfStatus(status);
  const body = await response.json().catch(() => null);
  // A refusal of credentials may quote them.
  const reason = code !== "unauthorized" && body?.error?.message;
  return new IceplanError(code, `the catalog answered ${status || "with a redirect"}${reason ? `: ${reason}` : ""}`);
}
