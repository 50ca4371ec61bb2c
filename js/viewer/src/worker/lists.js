// Long lists stay in the worker, and the page asks for the rows that it shows.

/** @import { CallOptions, Row, ScanTask, Skip, Table, TaskGroup } from "iceplan" */
/** @import { FileRow, PartitionRow, Reading } from "./files.js" */
import { collect } from "iceplan";
import { MOST_ROWS, readFiles, readPartitions } from "./files.js";
import { scanOf } from "./query.js";

/**
 * @typedef {object} Rows
 * @property {ScanTask} tasks
 * @property {TaskGroup} groups
 * @property {Skip} skips
 * @property {FileRow} files
 * @property {PartitionRow} partitions
 * @property {Row} diff All but its files.
 * @property {Row} changedFiles
 */

/**
 * @typedef {object} Choices
 * @property {keyof Rows} kind
 * @property {string} [filter]
 * @property {number} [mostSkips]
 * @property {string} [from]
 * @property {string} [to]
 */

/**
 * What narrows a list that was already read.
 *
 * @typedef {object} Narrowing
 * @property {string} [search] Words that a row's path or partition must all hold.
 * @property {string} [partition]
 * @property {string[]} [only] Kinds of a diff's rows.
 */

/** @typedef {Reading & Choices & Narrowing} ListName */
/**
 * @typedef {object} List
 * @property {unknown[]} rows
 * @property {number} [omitted] Skips that are not listed.
 * @property {string[]} [unreadable] Why some manifests' files are missing.
 * @property {boolean} [cut] Whether it stops at the most rows that the viewer holds.
 */

const MOST_LISTS = 4;

/** The lists of one table that were used last. */
export class Lists {
  #table;
  /** @type {Map<string, List>} */
  #kept = new Map();
  /** @type {{ key: string, whole: List, list: List } | undefined} */
  #narrowed;

  /** @param {Table} table */
  constructor(table) {
    this.#table = table;
  }

  /**
   * @param {ListName} name
   * @param {CallOptions} options
   * @param {boolean} [mend] Reads the list again if some of it could not be read.
   */
  async get({ search, partition, only, ...name }, options, mend = false) {
    const key = JSON.stringify(name);
    let whole = this.#kept.get(key);
    if (!whole || (mend && whole.unreadable?.length)) whole = await this.#read(name, options);
    this.#kept.delete(key);
    this.#kept.set(key, whole);
    for (const old of [...this.#kept.keys()].slice(0, -MOST_LISTS)) this.#kept.delete(old);
    return search || partition || only ? this.#narrow(whole, { search, partition, only }) : whole;
  }

  /**
   * @param {List} whole
   * @param {Narrowing} narrowing
   */
  #narrow(whole, narrowing) {
    const key = JSON.stringify(narrowing);
    if (this.#narrowed?.whole === whole && this.#narrowed.key === key) return this.#narrowed.list;
    const words = (narrowing.search ?? "").toLowerCase().split(/\s+/);
    const rows = /** @type {{ path?: string, partition?: unknown, kind?: string }[]} */ (whole.rows).filter((row) => {
      if (narrowing.only) return narrowing.only.includes(row.kind ?? "");
      if (narrowing.partition && row.partition !== narrowing.partition) return false;
      const text = `${row.path ?? ""} ${row.partition}`.toLowerCase();
      return words.every((word) => text.includes(word));
    });
    this.#narrowed = { key, whole, list: { ...whole, rows } };
    return this.#narrowed.list;
  }

  /**
   * @param {ListName} name
   * @param {CallOptions} options
   * @returns {Promise<List>}
   */
  async #read(name, options) {
    const table = this.#table;
    const ends = { from: name.from || undefined, to: name.to || undefined };
    switch (name.kind) {
      case "tasks":
        return { rows: await collect(scanOf(table, name).planFiles(options)) };
      case "groups":
        return { rows: await collect(scanOf(table, name).planTasks(options)) };
      case "skips": {
        const { skips, skipsOmitted } = await scanOf(table, name).explain({ ...options, maxSkips: name.mostSkips });
        return { rows: skips, omitted: skipsOmitted };
      }
      case "files": {
        const list = await readFiles(table, name, options);
        return { ...list, cut: list.rows.length === MOST_ROWS };
      }
      case "partitions":
        return readPartitions(table, name, options);
      case "diff":
        return { rows: await collect(table.diff(ends).select("*", "partition_labels").rows(options)) };
      case "changedFiles": {
        const columns = ["change", "compaction", "content", "file_path", "record_count", "file_size_in_bytes"];
        const files = table.diff({ ...ends, files: true }).select(...columns, "partition_labels");
        const rows = await collect(files.limit(MOST_ROWS).rows(options));
        return { rows, cut: rows.length === MOST_ROWS };
      }
    }
  }
}
