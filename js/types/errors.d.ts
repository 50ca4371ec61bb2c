/**
 * The kind of a failure. docs/abi.md says what each one means.
 *
 * @typedef {"invalid-argument" | "invalid-filter" | "not-found" | "already-exists" | "corrupt"
 *   | "unsupported" | "denied" | "unauthorized" | "storage" | "limit" | "out-of-memory"
 *   | "canceled" | "timeout" | "conflict" | "commit-unknown" | "internal"} ErrorCode
 */
export type ErrorCode = "invalid-argument" | "invalid-filter" | "not-found" | "already-exists" | "corrupt" | "unsupported" | "denied" | "unauthorized" | "storage" | "limit" | "out-of-memory" | "canceled" | "timeout" | "conflict" | "commit-unknown" | "internal";
/**
 * What a failure concerns.
 */
export type ErrorDetails = {
    /**
     * The file concerned.
     */
    path?: string;
    /**
     * The limit that was passed, such as `metadata-size`.
     */
    limit?: string;
    /**
     * A byte offset in a filter.
     */
    position?: string;
};
/**
 * What a failure concerns.
 *
 * @typedef {object} ErrorDetails
 * @property {string} [path] The file concerned.
 * @property {string} [limit] The limit that was passed, such as `metadata-size`.
 * @property {string} [position] A byte offset in a filter.
 */
/** Every failure of this package. A storage or a catalog throws one to say what kind it met. */
export declare class IceplanError extends Error {
    /** The kind of failure. Match on it, and never on the message. */
    code: ErrorCode;
    /** What the failure concerns, as far as that is known. */
    details: ErrorDetails;
    /**
     * @param {ErrorCode} code
     * @param {string} message
     * @param {{ details?: ErrorDetails, cause?: unknown }} [options]
     */
    constructor(code: ErrorCode, message: string, options?: {
        details?: ErrorDetails;
        cause?: unknown;
    });
}
/**
 * How a storage says that a file is elsewhere. The new location is checked against the policy
 * before it is read.
 */
export declare class RedirectError extends Error {
    /** Where the file is now. */
    location: string;
    /** @param {string} location An absolute URL. */
    constructor(location: string);
}
