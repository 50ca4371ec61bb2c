/** @import { Source } from "../address.js" */
import { SAMPLE } from "../address.js";
import { folderOf } from "../folder.js";
import { isServed, session } from "../served.js";

/**
 * A catalog or a folder, which may hold several tables.
 *
 * @typedef {object} Place
 * @property {Source} source Its own address.
 * @property {string} title
 * @property {(name: string) => string} label Shortens a table's name to what tells it from the others.
 */

/**
 * Returns the place that a source is, or is in. A lone table has none.
 *
 * @param {Source} source
 * @returns {Place | undefined}
 */
export function placeOf(source) {
  if (isServed(source)) return session?.table ? undefined : below(SAMPLE, session?.place ?? "");
  if (source.catalog) return { source: { ...source, table: "" }, title: source.catalog, label: (name) => name };
  const folder = folderOf(source.table);
  return folder ? below({ ...SAMPLE, table: folder }, folder) : undefined;
}

/**
 * @param {Source} source
 * @param {string} folder
 * @returns {Place}
 */
function below(source, folder) {
  const prefix = `${folder.replace(/\/$/, "")}/`;
  const plain = (/** @type {string} */ name) => name.replace(/^folder:\/\//, "");
  return {
    source,
    title: plain(folder),
    label: (name) => (name.startsWith(prefix) ? name.slice(prefix.length) : plain(name)),
  };
}
