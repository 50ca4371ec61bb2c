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
 * @property {number} [files]
 * @property {number} [bytes]
 * @property {number} [committed]
 */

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
    const table = await connection.open(name, { signal });
    const rows = await collect(table.health().rows({ signal }));
    const findings = rows
      .filter(({ severity }) => severity !== "ok")
      .map((row) => ({ check: String(row.check), severity: String(row.severity), evidence: String(row.evidence) }));
    const snapshot = table.currentSnapshot;
    if (!snapshot) return { findings, files: 0, bytes: 0 };
    /** @param {string} key */
    const total = (key) => (/^\d+$/.test(snapshot.summary[key] ?? "") ? Number(snapshot.summary[key]) : undefined);
    return {
      findings,
      files: total("total-data-files"),
      bytes: total("total-files-size"),
      committed: snapshot.timestampMs,
    };
  },
};
