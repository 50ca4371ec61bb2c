/**
 * Writes rows as CSV for a spreadsheet. The byte order mark makes Excel read UTF-8.
 *
 * @param {string[]} titles
 * @param {unknown[][]} rows
 */
export function csv(titles, rows) {
  const lines = [titles, ...rows].map((cells) => `${cells.map(field).join(",")}\r\n`);
  return new Blob(["\ufeff", lines.join("")], { type: "text/csv" });
}

/** @param {unknown} cell */
function field(cell) {
  if (typeof cell !== "string") return String(cell ?? "");
  // A spreadsheet runs such text as a formula, even in quotes. A negative decimal is safe.
  const runs = /^\s*[=+\-@]|^[\t\r\n]/.test(cell) && !/^-\d+\.\d+$/.test(cell);
  return `"${runs ? "'" : ""}${cell.replaceAll('"', '""')}"`;
}
