/** @import { CallOptions, Runtime, Storage } from "iceplan" */
import { httpStorage, IceplanError } from "iceplan";

/**
 * Opens tables on web servers, many of which send CORS headers only with a success. A browser hides
 * such an answer, and finding a table's newest version takes at least one 404.
 */
export class WebTables {
  #opening = false;
  /** @type {Set<string>} Origins that have let this page read an answer. */
  #readable = new Set();
  /** @type {string | undefined} The first URL whose answer was hidden. */
  #hidden;

  /** @type {Storage} */
  storage = httpStorage({ fetch: (url, init) => this.#fetch(url, init) });

  /**
   * @param {Runtime} runtime
   * @param {string} url
   * @param {CallOptions} options
   */
  async open(runtime, url, options) {
    this.#opening = true;
    try {
      const table = await runtime.openTable(url, options);
      if (this.#hidden) {
        options.onWarning?.(
          `The server answered for ${this.#hidden} without CORS headers, which was taken for a 404. ` +
            "If it was another error, the table may have a newer version.",
        );
      }
      return table;
    } catch (error) {
      throw error instanceof IceplanError && error.code === "not-found" ? this.#explain(url, error) : error;
    } finally {
      this.#opening = false;
    }
  }

  /**
   * @param {string} url
   * @param {IceplanError} notFound
   */
  #explain(url, notFound) {
    const { origin } = new URL(url);
    const needsHint = "A web server cannot be listed, so without one, give the URL of the newest .metadata.json file.";
    if (this.#hidden && !this.#readable.has(origin)) {
      const message =
        `${origin} answers, but does not let this page read it (CORS). Configure it to allow the origin ` +
        `${location.origin}, on its 404s too. If it allows that only for files that exist, then nothing is at ` +
        `${this.#hidden}. A table's folder needs a version hint. ${needsHint}`;
      return new IceplanError("storage", message);
    }
    // Any other path is that of a file which is known to be missing.
    if (notFound.details.path !== url.replace(/\/+$/, "") || /\.(json|gz)$/.test(url)) return notFound;
    return new IceplanError("not-found", `${url} has no metadata/version-hint.text. ${needsHint}`);
  }

  /**
   * @param {string} url
   * @param {RequestInit} init
   */
  async #fetch(url, init) {
    const { origin } = new URL(url);
    try {
      const response = await fetch(url, init);
      this.#readable.add(origin);
      return response;
    } catch (error) {
      if (!this.#opening || !(await answers(url, init.signal))) throw error;
      this.#hidden ??= url;
      return new Response(null, { status: 404 });
    }
  }
}

/**
 * Tells a server that hides its answer from one that gives none.
 *
 * @param {string} url
 * @param {RequestInit["signal"]} signal
 */
function answers(url, signal) {
  return fetch(url, { method: "HEAD", mode: "no-cors", credentials: "omit", cache: "no-store", signal }).then(
    () => true,
    () => false,
  );
}
