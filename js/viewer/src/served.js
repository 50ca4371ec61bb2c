// The page's end of `iceplan view`, which reads for it. Both the page and its workers use this.

import { IceplanError } from "iceplan";

/** Whether this build is the one inside the program. Node, which tests some modules, has no `env`. */
export const SERVED = import.meta.env?.MODE === "served";

/**
 * What the server tells of its command line.
 *
 * @typedef {object} Session
 * @property {string} place The folder, the namespace or the catalog.
 * @property {string} table Set if just one was asked for.
 * @property {boolean} inCatalog Whether tables have names, and not locations.
 * @property {[string, string][]} [flags] They let another command reach the same tables.
 * @property {string[]} [withheld] The settings that `flags` leaves out, since they may be secret.
 * @property {{ memory: number, metadataSize: number, blockSize: number, nesting: number, pathMap?: [string, string][] }} policy
 */

/** @type {Session | undefined} Set by `loadSession`. */
export let session;

/** @returns {Promise<Session>} */
export async function loadSession() {
  session ??= /** @type {Session} */ (await (await ask("session")).json());
  return session;
}

/**
 * Whether a table is read through the server. A dropped folder never is.
 *
 * @param {{ table: string }} source
 */
export function isServed({ table }) {
  return SERVED && !table.startsWith("folder://");
}

/**
 * @param {"session" | "tables" | "table" | "file"} endpoint
 * @param {Record<string, string>} [query]
 * @param {AbortSignal} [signal]
 */
export async function ask(endpoint, query = {}, signal = undefined) {
  // The token is the folder of the page, and of its scripts.
  const url = new URL(`api/${endpoint}?${new URLSearchParams(query)}`, location.href);
  const response = await fetch(url, { signal }).catch((cause) => {
    signal?.throwIfAborted();
    throw new IceplanError("storage", "iceplan view has stopped. Run it again, and open its new address.", { cause });
  });
  if (response.ok) return response;
  if (response.headers.get("content-type") !== "application/json") {
    throw new IceplanError("storage", await response.text());
  }
  const { code, message } = await response.json();
  throw new IceplanError(code, message);
}
