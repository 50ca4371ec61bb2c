/** @import { RestCatalog } from "iceplan" */
/** @import { Listing } from "./connect.js" */

const LISTINGS_AT_ONCE = 6;

/**
 * Lists every table of a catalog. A namespace that cannot be listed stops no other.
 *
 * @param {Pick<RestCatalog, "listNamespaces" | "listTables">} catalog
 * @param {AbortSignal} [signal]
 * @returns {Promise<Listing>}
 */
export async function catalogTables(catalog, signal) {
  /** @type {Listing} */
  const listing = { names: [], failures: [] };
  const waiting = await catalog.listNamespaces("", signal);

  /** @param {string} namespace */
  const visit = async (namespace) => {
    try {
      listing.names = [await catalog.listTables(namespace, signal), listing.names].flat();
      // A catalog without nesting may list its top namespaces under any parent.
      const children = await catalog.listNamespaces(namespace, signal);
      waiting.push(...children.filter((child) => child.startsWith(`${namespace}.`)));
    } catch (error) {
      signal?.throwIfAborted();
      listing.failures.push(`cannot look for tables in ${namespace}: ${/** @type {Error} */ (error).message}`);
    }
  };
  while (waiting.length > 0) await Promise.all(waiting.splice(0, LISTINGS_AT_ONCE).map(visit));
  return { names: listing.names.sort(), failures: listing.failures.sort() };
}
