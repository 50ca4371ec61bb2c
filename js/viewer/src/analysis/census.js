/** @import { Row } from "iceplan" */

const MiB = 2 ** 20;

/** Where each bar of the histogram of data files ends. One more bar holds the rest. */
export const SIZE_STEPS = [1, 4, 16, 32, 64, 128, 256, 512].map((size) => size * MiB);

/**
 * Reads a size from a table's properties.
 *
 * @param {Record<string, string>} properties
 * @param {string} name
 * @param {number} fallback
 */
export function sizeProperty(properties, name, fallback) {
  return Number(properties[name]) > 0 ? Number(properties[name]) : fallback;
}

/** Totals over the rows of the `files` metadata table. */
export class FileCensus {
  data = { files: 0, rows: 0, bytes: 0 };
  positionDeletes = { files: 0, rows: 0, bytes: 0 };
  equalityDeletes = { files: 0, rows: 0, bytes: 0 };
  smallFiles = 0;
  histogram = Array.from({ length: SIZE_STEPS.length + 1 }, () => 0);

  /** @param {Record<string, string>} properties The table's. */
  constructor(properties) {
    this.targetFileSize = sizeProperty(properties, "write.target-file-size-bytes", 512 * MiB);
    this.smallFileSize = this.targetFileSize / 16;
  }

  /** @param {Row} file */
  add(file) {
    const size = Number(file.file_size_in_bytes);
    const totals = [this.data, this.positionDeletes][Number(file.content)] ?? this.equalityDeletes;
    totals.files++;
    totals.rows += Number(file.record_count);
    totals.bytes += size;
    if (totals !== this.data) return;
    if (size < this.smallFileSize) this.smallFiles++;
    const bar = SIZE_STEPS.findLastIndex((step) => size >= step) + 1;
    this.histogram[bar] = (this.histogram[bar] ?? 0) + 1;
  }
}
