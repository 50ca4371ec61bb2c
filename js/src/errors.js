/**
 * The kind of a failure. docs/abi.md says what each one means.
 *
 * @typedef {"invalid-argument" | "invalid-filter" | "not-found" | "already-exists" | "corrupt"
 *   | "unsupported" | "denied" | "unauthorized" | "storage" | "limit" | "out-of-memory"
 *   | "canceled" | "timeout" | "conflict" | "commit-unknown" | "internal"} ErrorCode
 */

/**
 * What a failure concerns.
 *
 * @typedef {object} ErrorDetails
 * @property {string} [path] The file concerned.
 * @property {string} [limit] The limit that was passed, such as `metadata-size`.
 * @property {string} [position] A byte offset in a filter.
 */

/** Every failure of this package. A storage or a catalog throws one to say what kind it met. */
export class IceplanError extends Error {
  /**
   * @param {ErrorCode} code
   * @param {string} message
   * @param {{ details?: ErrorDetails, cause?: unknown }} [options]
   */
  constructor(code, message, options = {}) {
    super(message, options);
    this.name = "IceplanError";
    /** The kind of failure. Match on it, and never on the message. */
    this.code = code;
    /** What the failure concerns, as far as that is known. */
    this.details = options.details ?? {};
  }
}

/**
 * How a storage says that a file is elsewhere. The new location is checked against the policy
 * before it is read.
 */
export class RedirectError extends Error {
  /** @param {string} location An absolute URL. */
  constructor(location) {
    super("the file has moved");
    this.name = "RedirectError";
    /** Where the file is now. */
    this.location = location;
  }
}
