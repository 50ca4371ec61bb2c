/** @import { Policy } from "../policy.js" */
/** @import { Scope } from "./scope.js" */
import { IceplanError } from "../errors.js";

const QUOTAS = /** @type {const} */ ({
  filesRead: ["maxFilesRead", "files-read"],
  bytesRead: ["maxBytesRead", "bytes-read"],
  bytesInflated: ["maxBytesInflated", "bytes-inflated"],
  bytesSpilled: ["maxBytesSpilled", "bytes-spilled"],
  results: ["maxResults", "results"],
});

/** Counts what a call uses. Passing a quota stops the call, which the guest cannot overlook. */
export class Meter {
  used = {
    instances: 0,
    memory: 0,
    filesRead: 0,
    bytesRead: 0,
    bytesInflated: 0,
    bytesSpilled: 0,
    bytesWritten: 0,
    results: 0,
  };
  #policy;
  #scope;

  /**
   * @param {Required<Policy>} policy
   * @param {Scope} scope
   */
  constructor(policy, scope) {
    this.#policy = policy;
    this.#scope = scope;
  }

  /**
   * @param {keyof typeof QUOTAS} quota
   * @param {number} amount
   */
  add(quota, amount) {
    const [option, limit] = QUOTAS[quota];
    const most = this.#policy[option];
    this.used[quota] += amount;
    if (most > 0 && this.used[quota] > most) {
      const message = `the call passed its limit of ${most} ${limit.replace("-", " ")} (policy.${option})`;
      this.#scope.stop(new IceplanError("limit", message, { details: { limit } }));
    }
  }
}
