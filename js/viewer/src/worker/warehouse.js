/** @import { CallOptions } from "iceplan" */
/** @import { Source } from "../address.js" */
/** @import { Access, Connection } from "./connect.js" */
import { collect } from "iceplan";
import { connectTo } from "./connect.js";

/**
 * What the warehouse shows of one table. A figure that its snapshot does not record is undefined.
 *
 * @typedef {object} Checkup
 * @property {{ check: string, severity: string, evidence: string }[]} findings The gravest first.
 * @property {string[]} warnings
 * @property {number} [files]
 * @property {number} [bytes] Of data and delete files.
 * @property {number} [committed]
 */

const MOST_WARNINGS = 3;

/** @type {Connection} */
let connection;

/** What the warehouse asks of its worker. It asks for `tables` first. */
export const warehouseMethods = {
  /**
   * @param {{ source: Source, access: Access }} input
   * @param {CallOptions} options
   */
  async tables({ source, access }, options) {
    // Each table is read once, so an index would only take memory.
    connection = await connectTo(source, access, 0);
    return connection.list(options);
  },

  /**
   * @param {{ name: string }} input
   * @param {CallOptions} options
   * @returns {Promise<Checkup>}
   */
  async checkup({ name }, { signal }) {
    /** @type {string[]} */
    const warnings = [];
    /** @param {string} warning */
    const onWarning = (warning) => {
      if (warnings.length < MOST_WARNINGS && !warnings.includes(warning)) warnings.push(warning);
    };
    const table = await connection.open(name, { signal, onWarning });
    const rows = await collect(table.health().rows({ signal, onWarning }));
    const findings = rows
      .filter(({ severity }) => severity !== "ok")
      .map((row) => ({ check: String(row.check), severity: String(row.severity), evidence: String(row.evidence) }));
    const snapshot = table.currentSnapshot;
    if (!snapshot) return { findings, warnings, files: 0, bytes: 0 };
    /** @param {string} key */
    const total = (key) => (/^\d+$/.test(snapshot.summary[key] ?? "") ? Number(snapshot.summary[key]) : undefined);
    const claimed = total("total-data-files");
    const counted = rows.find(({ check }) => check === "small-files")?.total ?? claimed;
    const files = counted === undefined ? undefined : Number(counted);
    return {
      findings,
      warnings,
      files,
      // A summary that has the wrong count is not believed about the size.
      bytes: claimed === undefined || claimed === files ? total("total-files-size") : undefined,
      committed: snapshot.timestampMs,
    };
  },
};
