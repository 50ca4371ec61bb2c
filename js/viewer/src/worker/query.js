// What the Query screen asks of the module.

/** @import { CallOptions, Expression, Skip, Table } from "iceplan" */
import { collect } from "iceplan";
import { at } from "../choice.js";

/** @typedef {{ snapshot: string, filter?: string }} Question `snapshot` is as in choice.js. */
/** @typedef {{ path: string, manifest: string, isData: boolean }} Found */
/**
 * @typedef {object} Verdict
 * @property {Skip} [skip] Of the file, or of its whole manifest.
 * @property {{ residual: Expression["text"], deletes: number }} [task] For a data file that is read.
 * @property {number} [appliesTo] For a delete file, how many of the files that are read need it.
 */

const MOST_FOUND = 5;
const MOST_TARGETS = 100;

/**
 * @param {Table} table
 * @param {Question} question
 */
export function scanOf(table, { snapshot, filter }) {
  const scan = at(table.newScan(), snapshot).option("iceplan.opaque-terms", "true").readablePartitions();
  return filter?.trim() ? scan.filter(filter) : scan;
}

/**
 * Lists no skips, so that the manifest index need not restore the files that it rules out.
 *
 * @param {Table} table
 * @param {Question} question
 * @param {CallOptions} options
 */
export async function funnel(table, question, options) {
  const started = performance.now();
  /** @type {Record<string, number>} */
  let metrics = {};
  const reporting = scanOf(table, question).metricsReporter((report) => {
    metrics = report.metrics;
  });
  const { scan, stages, notes } = await reporting.explain({ ...options, maxSkips: 0 });
  const deleteManifests = {
    all: metrics["total-delete-manifests"] ?? 0,
    opened: metrics["scanned-delete-manifests"] ?? 0,
  };
  return { question, readAs: scan.filter.text, stages, notes, deleteManifests, duration: performance.now() - started };
}

/**
 * @param {Table} table
 * @param {Question} question
 * @param {CallOptions} options
 */
export async function matchingRows(table, question, options) {
  const [answer] = await collect(scanOf(table, question).aggregate("count(*)", options));
  return answer ?? null;
}

/**
 * Finds the first few files whose path holds some text.
 *
 * @param {Table} table
 * @param {{ snapshot: string, text: string }} input
 * @param {CallOptions} options
 */
export async function findFiles(table, { snapshot, text }, options) {
  /** @type {Map<string, Found>} */
  const found = new Map();
  const wanted = text.trim().toLowerCase();
  const files = at(table.inspect("files"), snapshot).select("content", "file_path", "manifest_path");
  for await (const row of files.rows(options)) {
    const path = String(row.file_path);
    if (found.has(path) || !path.toLowerCase().includes(wanted)) continue;
    if (found.size === MOST_FOUND) return { files: [...found.values()], more: true };
    found.set(path, { path, manifest: String(row.manifest_path), isData: row.content === 0 });
  }
  return { files: [...found.values()], more: false };
}

/**
 * @param {Table} table
 * @param {Question & { file: Found }} input
 * @param {CallOptions} options
 * @returns {Promise<Verdict>}
 */
export async function explainFile(table, { file, ...question }, options) {
  const scan = scanOf(table, question).option("iceplan.only-manifest", file.manifest);
  // Being read comes first, since one path can have several entries.
  if (file.isData) {
    for await (const task of scan.planFiles(options)) {
      if (task.file.path === file.path) return { task: { residual: task.residual.text, deletes: task.deletes.length } };
    }
  } else {
    const { files } = await targetsOf(table, { ...question, path: file.path }, options);
    if (files > 0) return { appliesTo: files };
  }
  const { skips } = await scan.explain({ ...options, maxSkips: Infinity });
  return { skip: skips.find(({ path }) => path === file.path || path === file.manifest) };
}

/**
 * Finds the data files whose tasks carry a delete file. `offset` picks one of the vectors in a file.
 *
 * @param {Table} table
 * @param {Question & { path: string, offset?: number | null }} input
 * @param {CallOptions} options
 */
export async function targetsOf(table, { path, offset = null, ...question }, options) {
  const targets = { files: 0, first: /** @type {string[]} */ ([]) };
  for await (const { file, deletes } of scanOf(table, question).planFiles(options)) {
    if (!deletes.some((d) => d.path === path && (offset === null || d.contentOffset === offset))) continue;
    if (targets.files++ < MOST_TARGETS) targets.first.push(file.path);
  }
  return targets;
}
