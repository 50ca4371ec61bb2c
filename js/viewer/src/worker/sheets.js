// Totals and CSV of the lists in Files and Partitions.

/** @import { FileRow, PartitionRow } from "./files.js" */
/** @import { ListName } from "./lists.js" */
import { csv } from "../analysis/csv.js";
import { CONTENT } from "../format.js";

/**
 * Rows and bytes are those of data files.
 *
 * @param {ListName} name
 * @param {unknown[]} rows
 */
export function totalsOf({ kind }, rows) {
  const totals = { files: 0, deleteFiles: 0, rows: 0, size: 0 };
  if (kind !== "files" && kind !== "partitions") return totals;
  for (const row of /** @type {(FileRow | PartitionRow)[]} */ (rows)) {
    if ("content" in row && row.content !== 0) {
      totals.deleteFiles++;
      continue;
    }
    totals.files += "files" in row ? row.files : 1;
    totals.deleteFiles += "files" in row ? row.deleteFiles : 0;
    totals.rows += row.rows;
    totals.size += row.size;
  }
  return totals;
}

/**
 * @param {ListName} name
 * @param {unknown[]} rows
 */
export function sheetOf({ kind, bounds }, rows) {
  if (kind === "files") {
    return csv(
      [
        "path",
        "content",
        "partition",
        "rows",
        "bytes",
        `lower bound of ${bounds}`,
        `upper bound of ${bounds}`,
        "manifest",
      ],
      /** @type {FileRow[]} */ (rows).map((f) => [
        f.path,
        CONTENT[f.content],
        f.partition,
        f.rows,
        f.size,
        f.lower,
        f.upper,
        f.manifest,
      ]),
    );
  }
  return csv(
    ["partition", "spec", "rows", "bytes", "data files", "delete files", "updated"],
    /** @type {PartitionRow[]} */ (rows).map((p) => [
      p.partition,
      p.spec,
      p.rows,
      p.size,
      p.files,
      p.deleteFiles,
      p.updated,
    ]),
  );
}
