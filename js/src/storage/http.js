/** @import { Storage } from "../contracts.js" */
import { IceplanError, RedirectError } from "../errors.js";
import { checkKeys } from "../failures.js";
import { readHttpRange } from "./ranges.js";
import { codeOfStatus, send, withRetries } from "./request.js";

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
    readRange(url, offset, length, signal) {
      /** @param {Record<string, string>} range */
      const get = async (range) => {
        // A cached hint, or a cached 404 for the next version, would show an old table.
        /** @type {RequestInit} */
        const init = { headers: { ...options.headers, ...range }, signal, cache: "no-cache" };
        const response = await withRetries(() => send(url, { ...init, redirect: "manual" }, options.fetch));
        if (response.type !== "opaqueredirect") return checked(url, response);
        // A browser tells where a redirect leads only by following it, so ask without credentials.
        const followed = await send(url, { headers: range, signal, credentials: "omit" }, options.fetch);
        await followed.body?.cancel();
        throw new RedirectError(followed.url);
      };
      return readHttpRange(get, offset, length);
    },
  };
}

/**
 * @param {string} url
 * @param {Response} response
 */
async function checked(url, response) {
  const { status, headers } = response;
  // Folder indexes and single-page sites answer with a page for what is not a file.
  const isPage = response.ok && headers.get("content-type")?.startsWith("text/html");
  if (!isPage && [200, 206, 416].includes(status)) return response;
  await response.body?.cancel();
  const location = headers.get("location");
  if (status >= 300 && status < 400 && location) throw new RedirectError(new URL(location, url).href);
  if (isPage) throw new IceplanError("not-found", "the server answered with a web page");
  throw new IceplanError(codeOfStatus(status), `the server answered ${status}`);
}
