/** @import { Row } from "iceplan" */

const MiB = 2 ** 20;

/** Where each bar of the histogram of data files ends. One more bar holds the rest. */
export const SIZE_STEPS = [1, 4, 16, 32, 64, 128, 256, 512].map((size) => size * MiB);

/** Totals over the rows of the `files` metadata table. */
export class FileCensus {
  data = { files: 0, rows: 0, bytes: 0 };
  deletes = { files: 0, rows: 0, bytes: 0 };
  histogram = Array.from({ length: SIZE_STEPS.length + 1 }, () => 0);

  /** @param {Row} file */
  add(file) {
    const size = Number(file.file_size_in_bytes);
    const totals = file.content === 0 ? this.data : this.deletes;
    totals.files++;
    totals.rows += Number(file.record_count);
    totals.bytes += size;
    if (totals !== this.data) return;
    const bar = SIZE_STEPS.findLastIndex((step) => size >= step) + 1;
    this.histogram[bar] = (this.histogram[bar] ?? 0) + 1;
  }
}
