// Health, verification and the preview of a rewrite, as the module gives them.

/** @import { CallOptions, Table } from "iceplan" */
import { collect } from "iceplan";
import { at } from "../choice.js";

/**
 * @typedef {object} Finding
 * @property {string} check
 * @property {"ok" | "low" | "medium" | "high"} severity
 * @property {string} evidence
 * @property {string | null} remedy
 * @property {{ name: string, count: bigint }[]} worst
 * @property {{ spec_id: number | null, sort_by: string[] | null } | null} rewrite
 */

/**
 * @typedef {object} Defect
 * @property {string} severity
 * @property {string} kind
 * @property {string | null} path
 * @property {string} message
 * @property {bigint | null} snapshot_id
 * @property {boolean} recount_mends
 */

/** Enough to name every overlapping manifest. */
const EVERY = 1_000_000;
const MOST_DEFECTS = 10_000;

/** @type {{ table: Table, snapshot: string, findings: Finding[] } | undefined} */
let last;

/**
 * Several screens want the findings, and they take a pass over every manifest, so the last are kept.
 *
 * @param {Table} table
 * @param {string} snapshot
 * @param {CallOptions} options
 */
export async function findingsAt(table, snapshot, options) {
  if (last?.table !== table || last.snapshot !== snapshot) {
    const rows = await collect(at(table.health({ worst: EVERY }), snapshot).rows(options));
    last = { table, snapshot, findings: /** @type {Finding[]} */ (rows) };
  }
  return last.findings;
}

/**
 * @param {Table} table
 * @param {{ snapshot: string, allSnapshots: boolean, dataFiles: boolean }} input
 * @param {CallOptions} options
 */
export async function verify(table, { snapshot, ...scope }, options) {
  /** @type {{ verdict?: Defect, defects: Defect[], omitted: number }} */
  const result = { defects: [], omitted: 0 };
  for await (const row of at(table.verify(scope), snapshot).rows(options)) {
    const defect = /** @type {Defect} */ (row);
    if (defect.kind === "verdict") result.verdict = defect;
    else if (result.defects.length < MOST_DEFECTS) result.defects.push(defect);
    else result.omitted++;
  }
  return result;
}

/**
 * @param {Table} table
 * @param {{ branch: string, spec: number | "all", sortBy: string[], targetSize: number, filter: string }} choices
 * @param {CallOptions} options
 */
export async function previewRewrite(table, { branch, spec, sortBy, targetSize, filter }, options) {
  let rewrite = table
    .rewriteManifests()
    .branch(branch)
    .sortBy(...sortBy)
    .targetSize(targetSize);
  rewrite = spec === "all" ? rewrite.allSpecs() : rewrite.specId(spec);
  if (filter.trim()) rewrite = rewrite.filter(filter);
  /** @type {string[]} These are about the rewrite, so they do not join the table's own. */
  const warnings = [];
  return { ...(await rewrite.dryRun({ ...options, onWarning: (warning) => warnings.push(warning) })), warnings };
}
