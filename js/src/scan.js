/** @import { Answer } from "./aggregate.js" */
/** @import { CallOptions } from "./contracts.js" */
/** @import { Filter } from "./filters.js" */
/** @import { Explanation, Field, ResolvedScan, ScanReport, ScanTask, Schema, Skip, TaskGroup } from "./model.js" */
/** @import { Table } from "./table.js" */
import { decodeAnswer } from "./aggregate.js";
import { Call } from "./call/call.js";
import * as decode from "./decode.js";
import { TaskDecoder } from "./decode-tasks.js";
import * as encode from "./encode.js";
import { stringify } from "./json.js";

/**
 * What all scans share. A scan is immutable: each refinement returns a new one. It reads the
 * version of the table that it was made from, and its mistakes are reported when it is planned.
 *
 * Damage can come to light after some results, so a stream is whole only if it ends without error.
 *
 * @template {ScanTask} [Task=ScanTask]
 */
export class Scan {
  #table;
  #version;
  #kind;
  /** @type {object[]} */
  #refinements = [];
  /** @type {((report: ScanReport) => void)[]} */
  #reporters = [];

  /**
   * @internal
   * @param {Table} table
   * @param {import("./version.js").Version} version
   * @param {string} kind
   */
  constructor(table, version, kind) {
    this.#table = table;
    this.#version = version;
    this.#kind = kind;
  }

  /** The table being scanned. */
  get table() {
    return this.#table;
  }

  /**
   * Keeps the files that may hold a matching row. Several filters must all match.
   *
   * @param {Filter} filter
   */
  filter(filter) {
    return this.refine({ op: "filter", value: encode.filter(filter) });
  }

  /**
   * Projects columns by name. The filter's columns are added to them.
   *
   * @param {string[]} columns
   */
  select(...columns) {
    return this.refine({ op: "select", names: columns });
  }

  /**
   * Sets the projection as a schema. It does not combine with `select`.
   *
   * @param {Schema} schema
   */
  project(schema) {
    return this.refine({ op: "project", schema: encode.schema(schema) });
  }

  /**
   * Says whether column names must match in case. Default: true.
   *
   * @param {boolean} sensitive
   */
  caseSensitive(sensitive) {
    return this.refine({ op: "case-sensitive", flag: sensitive });
  }

  /**
   * Fills each file's `stats` for the given columns, or for all.
   *
   * @param {string[]} columns
   */
  includeColumnStats(...columns) {
    return this.refine({ op: "include-column-stats", names: columns.length > 0 ? columns : null });
  }

  /**
   * Gives the scan's filter and each residual a form in SQL, as `sql`. The plan then follows SQL's rules
   * for nulls and NaN, so a reader that applies only the residuals gets an engine's rows.
   */
  includeSql() {
    return this.refine({ op: "include-sql" });
  }

  /** Prunes by the filter as usual, but gives every task a residual of true. */
  ignoreResiduals() {
    return this.refine({ op: "ignore-residuals" });
  }

  /**
   * Gives years, months and hours as people write them, such as `"2024-02"` for 649, in partitions,
   * grouping keys and an explanation's reasons.
   */
  readablePartitions() {
    return this.refine({ op: "readable-partitions" });
  }

  /**
   * Overrides a table property for this scan, such as `read.split.target-size`.
   *
   * @param {string} name
   * @param {string | number} value
   */
  option(name, value) {
    return this.refine({ op: "option", name, value: String(value) });
  }

  /**
   * Makes `planTasks` keep apart tasks that differ in the given partition fields, or else in those
   * that all scanned specs share. It makes `aggregate` answer for each value of those fields, or
   * else for each partition.
   *
   * @param {string[]} fields
   */
  groupByPartition(...fields) {
    return this.refine({ op: "group-by-partition", names: fields });
  }

  /**
   * Lets `planFiles` and `planTasks` stop once their files are proven to hold that many rows that
   * match and are not deleted.
   *
   * @param {number | bigint} rows
   */
  minRowsRequested(rows) {
    return this.refine({ op: "min-rows-requested", id: encode.rowCount(rows) });
  }

  /**
   * Adds a function that gets the report of each plan that runs to its end.
   *
   * @param {(report: ScanReport) => void} reporter
   * @returns {this}
   */
  metricsReporter(reporter) {
    const scan = this.#copy();
    scan.#reporters.push(reporter);
    return scan;
  }

  /**
   * Streams one task for each file, in manifest order and then entry order.
   *
   * @param {CallOptions} [options]
   * @returns {AsyncGenerator<Task, void, undefined>}
   */
  planFiles(options = {}) {
    return Call.stream(this.#version, "plan", options, (call, emit) => {
      const decoder = new TaskDecoder(this.#version.specs);
      return this.#plan(call, "files", {
        "delete-files": (files) => decoder.addDeleteFiles(files),
        tasks: (batch) => emit(/** @type {Task[]} */ (decoder.tasks(batch))),
      });
    });
  }

  /**
   * Splits the files, and streams them packed into groups of about the table's
   * `read.split.target-size`.
   *
   * @param {CallOptions} [options]
   * @returns {AsyncGenerator<TaskGroup<Task>, void, undefined>}
   */
  planTasks(options = {}) {
    return Call.stream(this.#version, "plan", options, (call, emit) => {
      const decoder = new TaskDecoder(this.#version.specs);
      return this.#plan(call, "groups", {
        "delete-files": (files) => decoder.addDeleteFiles(files),
        groups(batch) {
          const groups = /** @type {TaskGroup<Task>[]} */ (decoder.groups(batch));
          const tasks = groups.reduce((sum, group) => sum + group.tasks.length, 0);
          return emit(groups, tasks);
        },
      });
    });
  }

  /**
   * Answers aggregates for the rows that match the scan's filter, from metadata alone. It streams an
   * answer for each aggregate in order, and does so for each group if there are any.
   *
   * @param {string} aggregates A list such as `count(*), count(id), min(ts), max(ts)`.
   * @param {CallOptions} [options]
   * @returns {AsyncGenerator<Answer, void, undefined>}
   */
  aggregate(aggregates, options = {}) {
    return Call.stream(this.#version, "plan", options, (call, emit) => {
      /** @type {Field[]} */
      const columns = [];
      const outputs = {
        columns: (/** @type {unknown} */ body) => columns.push(...decode.list(body, decode.field)),
        rows: (/** @type {unknown} */ batch) => emit(decode.list(batch, (cells) => decodeAnswer(columns, cells))),
      };
      return this.#plan(call, "aggregates", outputs, { aggregates });
    });
  }

  /**
   * Plans the scan, and says what was pruned and why.
   *
   * @param {CallOptions & { maxSkips?: number }} [options] `maxSkips` bounds the list of manifests
   *   and files ruled out. Default: 100. `Infinity` lists them all.
   * @returns {Promise<Explanation>}
   */
  explain({ maxSkips = 100, ...options } = {}) {
    return Call.make(this.#version, "plan", options, async (call) => {
      /** @type {Skip[]} */
      const skips = [];
      const outputs = {
        skips(/** @type {unknown[]} */ batch) {
          call.meter.add("results", batch.length);
          for (const skip of batch) skips.push(decode.skip(skip));
        },
      };
      const limit = maxSkips >= 0 && maxSkips < Infinity ? Math.floor(maxSkips) : undefined;
      const { scan, explanation } = await this.#plan(call, "explanation", outputs, { "skip-limit": limit });
      return decode.explanation(explanation, scan, skips);
    });
  }

  /**
   * Says which rows pass a filter, such as a task's residual, by SQL's rules. It is for a reader that has
   * no query engine.
   *
   * @param {Filter} filter
   * @param {Record<string, unknown>[]} rows Each holds the filter's columns, by the scan's names for them.
   *   A value is null, an object for a struct, or what the builders in `filters` take.
   * @param {CallOptions} [options]
   * @returns {Promise<boolean[]>}
   */
  matchRows(filter, rows, options = {}) {
    return Call.make(this.#version, "plan", options, async (call) => {
      const settings = { "row-filter": encode.filter(filter), rows: stringify(rows, { nulls: true }) };
      const request = { scan: this.#kind, refinements: this.#refinements, output: "matches", ...settings };
      return (await call.run(request, {}))?.matches ?? [];
    });
  }

  /**
   * Checks the scan without planning it.
   *
   * @param {CallOptions} [options]
   * @returns {Promise<ResolvedScan>}
   */
  resolve(options = {}) {
    return Call.make(this.#version, "plan", options, async (call) => (await this.#plan(call, "scan", {})).scan);
  }

  /**
   * Returns the scan's projection.
   *
   * @param {CallOptions} [options]
   */
  async schema(options) {
    return (await this.resolve(options)).schema;
  }

  /**
   * @internal
   * @protected
   * @param {object} refinement
   * @returns {this}
   */
  refine(refinement) {
    const scan = this.#copy();
    scan.#refinements.push(refinement);
    return scan;
  }

  /** @returns {this} */
  #copy() {
    const scan = Reflect.construct(this.constructor, [this.#table, this.#version, this.#kind]);
    scan.#refinements = [...this.#refinements];
    scan.#reporters = [...this.#reporters];
    return scan;
  }

  /**
   * @param {Call} call
   * @param {string} output
   * @param {import("./call/call.js").Outputs} outputs
   * @param {object} [settings] The request's keys that belong to the output.
   */
  async #plan(call, output, outputs, settings) {
    const started = performance.now();
    const request = {
      scan: this.#kind,
      refinements: this.#refinements,
      output,
      ...settings,
      "shard-size": call.context.shardSize,
      index: call.index ? true : undefined,
    };
    let scan;
    const result = await call.run(request, {
      ...outputs,
      scan(body) {
        scan = body;
      },
    });
    if (result?.report) {
      const report = decode.report(result.report, performance.now() - started);
      for (const reporter of this.#reporters) reporter(report);
    }
    return { scan: decode.resolvedScan(scan), explanation: result?.explanation };
  }
}
