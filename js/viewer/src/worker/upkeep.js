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
const GRAVEST_FIRST = ["damage", "suspect", "not-checked", "harmless"];

/** A page cannot compare folders, so the module's remark on a possible copy may be the opposite of the command's. */
const UNSEEN_FOLDER = /^the table's own folder, .* cannot be seen from here/s;
const ASK_THE_COMMAND =
  "The table records another folder than the one that was opened, and this page cannot tell whether it is a copy. " +
  "Run the command with --dry-run to learn where new files would be recorded, and whether paths would be mended.";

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
  /** @type {Defect | undefined} */
  let verdict;
  // Each severity has its own room, so that harmless rows cannot crowd out damage.
  const bySeverity = new Map(GRAVEST_FIRST.map((severity) => [severity, /** @type {Defect[]} */ ([])]));
  let found = 0;
  for await (const row of at(table.verify(scope), snapshot).rows(options)) {
    const defect = /** @type {Defect} */ (row);
    if (defect.kind === "verdict") {
      verdict = defect;
      continue;
    }
    found++;
    const alike = bySeverity.get(defect.severity) ?? [];
    if (alike.length < MOST_DEFECTS) alike.push(defect);
    bySeverity.set(defect.severity, alike);
  }
  const defects = [...bySeverity.values()].flat().slice(0, MOST_DEFECTS);
  return { verdict, defects, omitted: found - defects.length };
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
  /** @param {string} warning */
  const onWarning = (warning) => warnings.push(UNSEEN_FOLDER.test(warning) ? ASK_THE_COMMAND : warning);
  const result = await rewrite.dryRun({ ...options, onWarning });
  // Which paths are wrong depends on the same comparison.
  const mended = result.mended.filter((what) => what !== "paths" || !warnings.includes(ASK_THE_COMMAND));
  return { ...result, mended, warnings };
}
