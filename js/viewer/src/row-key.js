/** @import { Rows } from "./worker/lists.js" */

/** @type {{ [Kind in keyof Rows]: (row: Rows[Kind]) => string }} */
const KEYS = {
  tasks: ({ file }) => file.path,
  groups: ({ tasks: [first] }) => `${first?.file.path} ${first?.start}`,
  skips: ({ path }) => path,
  files: ({ path, offset }) => (offset === null ? path : `${path} ${offset}`),
  partitions: ({ spec, partition }) => `${spec} ${partition}`,
  diff: (row) => (row.kind === "commit" ? String(row.snapshot_id) : `${row.spec_id} ${row.partition_labels}`),
  changedFiles: (row) => `${row.change} ${row.file_path}`,
};

/**
 * Names a row of a worker's list in the address. Its position would name another after a commit or a sort.
 *
 * @template {keyof Rows} Kind
 * @param {Kind} kind
 * @param {unknown} row
 */
export function rowKey(kind, row) {
  return KEYS[kind](/** @type {Rows[Kind]} */ (row));
}
