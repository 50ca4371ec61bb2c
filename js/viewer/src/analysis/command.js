/** @import { Source } from "../address.js" */
import { isServed, session } from "../served.js";

/**
 * Returns the CLI command for a rewrite. Names come from the table, so every word is quoted for a
 * POSIX shell, and none can be taken for a flag.
 *
 * @param {Source} source
 * @param {{ sortBy: string[], targetSize: string }} choices
 */
export function rewriteCommand({ table, catalog, warehouse, endpoint, region }, { sortBy, targetSize }) {
  // A browser knows a folder's name, but not where it is.
  const location = table ? table.replace(/^folder:\/\//, "path/to/") : "path/to/events";
  /** @type {[string, string][]} */
  const typed = [
    ["catalog", catalog],
    ["catalog-name", warehouse],
    ["property", endpoint && `s3.endpoint=${endpoint}`],
    ["property", region && `s3.region=${region}`],
  ];
  /** @type {[string, string][]} */
  const options = [
    ...(isServed({ table }) ? (session?.flags ?? []) : typed),
    ["sort-by", sortBy.join(",")],
    ["target-size", targetSize],
  ];
  const flags = options
    .filter(([, value]) => value)
    .map(([name, value]) => `--${name}${value.startsWith("-") ? "=" : " "}${quote(value)}`);
  const words = location.startsWith("-") ? [...flags, "--", quote(location)] : [quote(location), ...flags];
  return ["iceplan rewrite", ...words].join(" ");
}

/** @param {string} word */
function quote(word) {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
