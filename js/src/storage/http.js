/** @import { Storage } from "../contracts.js" */
import { platform } from "#platform";
import { IceplanError, RedirectError } from "../errors.js";
import { checkKeys } from "../failures.js";
import { readHttpRange } from "./ranges.js";
import { StatusError, send, withRetries } from "./request.js";

/**
 * Read-only storage for `http` and `https` URLs. It cannot list, so a table needs its version hint,
 * or must be opened by a metadata file.
 *
 * @param {object} [options]
 * @param {Record<string, string>} [options.headers] Sent with every request.
 * @param {(url: string, init: RequestInit) => Promise<Response>} [options.fetch]
 * @returns {Storage}
 */
export function httpStorage(options = {}) {
  checkKeys("httpStorage", options, ["headers", "fetch"]);
  return {
    async readRange(path, offset, length, signal) {
      const url = urlOf(path);
      /** @param {Record<string, string>} range */
      const get = async (range) => {
        // A cached hint, or a cached 404 for the next version, would show an old table.
        /** @type {RequestInit} */
        const init = { headers: { ...platform.revalidate, ...options.headers, ...range }, signal, cache: "no-cache" };
        const response = await send(url, { ...init, redirect: "manual" }, options.fetch);
        if (response.type !== "opaqueredirect") return checked(url, response);
        // A browser tells where a redirect leads only by following it, so ask without credentials.
        const followed = await send(url, { headers: range, signal, credentials: "omit" }, options.fetch);
        await followed.body?.cancel();
        throw new RedirectError(followed.url);
      };
      return withRetries(() => readHttpRange(get, offset, length), signal);
    },
  };
}

/**
 * Escapes what `fetch` would drop or take for something else, and leaves the escapes that a path has.
 *
 * @param {string} path
 */
function urlOf(path) {
  if (!/^https?:\/\/[^/?@]+([/?]|$)/i.test(path)) {
    throw new IceplanError("invalid-argument", "it is not a URL with a host and without a user");
  }
  return path.replace(/%(?![\da-f]{2})|[#\\\s]/gi, encodeURIComponent);
}

/**
 * @param {string} url
 * @param {Response} response
 */
async function checked(url, response) {
  const { status, headers } = response;
  if ([200, 206, 416].includes(status)) return response;
  await response.body?.cancel();
  const location = headers.get("location");
  if (status >= 300 && status < 400 && location) {
    const next = new URL(location, url);
    next.hash = "";
    // A server must not lead a read to local files, or to a store that has credentials.
    if (["http:", "https:"].includes(next.protocol)) throw new RedirectError(next.href);
  }
  throw new StatusError(response, `the server answered ${status}`);
}
