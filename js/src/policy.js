import { IceplanError } from "./errors.js";
import { checkKeys } from "./failures.js";

/**
 * Stands, in `readable` and `writable`, for the places that the caller or the catalog named, and
 * never for one that a table names.
 */
export const NAMED_PLACES = "<named places>";

/**
 * What each call may touch and use. A refusal names the limit that was passed. Zero means the
 * default.
 *
 * @typedef {object} Policy
 * @property {string[]} [readable] The paths and URLs below which files may be read. The list is
 *   complete, even when it is empty. Default: `[NAMED_PLACES]`.
 * @property {string[]} [writable] Where a rewrite may create files, which must be readable too.
 *   Default: `[NAMED_PLACES]`.
 * @property {boolean} [readOnly] Refuses every rewrite except a dry run.
 * @property {{ from: string, to: string }[]} [pathMap] Replaces prefixes of recorded metadata
 *   paths. It takes effect when a table is opened or refreshed.
 * @property {number} [timeout] Milliseconds for a call, with the time that the caller spends on a
 *   stream's results. Default: none.
 * @property {number} [workers] How many instances a large scan interleaves on the calling thread,
 *   so that reading and inflating overlap with planning. Default: 3.
 * @property {number} [memory] Caps each instance, in bytes. Default: 512 MiB.
 * @property {number} [bufferSize] Bounds the files read ahead and the results queued. Default: 64 MiB.
 * @property {number} [metadataSize] Bounds table metadata JSON, after gunzip. Default: 256 MiB.
 * @property {number} [blockSize] Bounds one inflated Avro block. Default: 128 MiB.
 * @property {number} [nesting] Bounds the depth of JSON, types and filters. Default: 200.
 * @property {number} [maxFilesRead] Bounds `Usage.filesRead`. Default: none.
 * @property {number} [maxBytesRead] Bounds `Usage.bytesRead`. Default: none.
 * @property {number} [maxBytesInflated] Bounds `Usage.bytesInflated`. Default: none.
 * @property {number} [maxBytesSpilled] Bounds `Usage.bytesSpilled`. Default: none.
 * @property {number} [maxResults] Bounds `Usage.results`. Default: none.
 */

const MiB = 2 ** 20;
const LONGEST_TIMER = 2 ** 31 - 1;
const LARGEST_MEMORY = 4095 * MiB;

const LIMITS = {
  timeout: 0,
  workers: 3,
  memory: 512 * MiB,
  bufferSize: 64 * MiB,
  metadataSize: 256 * MiB,
  blockSize: 128 * MiB,
  nesting: 200,
  maxFilesRead: 0,
  maxBytesRead: 0,
  maxBytesInflated: 0,
  maxBytesSpilled: 0,
  maxResults: 0,
};

/**
 * Checks a policy, and returns a full copy that shares nothing with it.
 *
 * @internal
 * @param {Policy} policy
 * @returns {Required<Policy>}
 */
export function resolvePolicy(policy) {
  const names = /** @type {(keyof typeof LIMITS)[]} */ (Object.keys(LIMITS));
  checkKeys("a policy", policy, ["readable", "writable", "readOnly", "pathMap", ...names]);
  const limits = { ...LIMITS };
  for (const name of names) {
    const value = policy[name] ?? 0;
    if (!Number.isSafeInteger(value) || value < 0) {
      const message = `policy.${name} must be a whole number that is not negative, not ${value}`;
      throw new IceplanError("invalid-argument", message);
    }
    limits[name] = value || LIMITS[name];
  }
  return {
    ...limits,
    timeout: Math.min(limits.timeout, LONGEST_TIMER),
    memory: Math.min(limits.memory, LARGEST_MEMORY),
    readable: places(policy, "readable"),
    writable: places(policy, "writable"),
    readOnly: Boolean(policy.readOnly),
    pathMap: (policy.pathMap ?? []).map(({ from, to }) => ({ from, to })),
  };
}

/**
 * @param {Policy} policy
 * @param {"readable" | "writable"} name
 */
function places(policy, name) {
  const list = policy[name] ?? [NAMED_PLACES];
  // Spreading a lone string would allow its first character: "/".
  if (!Array.isArray(list)) {
    throw new IceplanError("invalid-argument", `policy.${name} must be an array of paths and URLs`);
  }
  return [...list];
}
