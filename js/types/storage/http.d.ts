import type { Storage } from "../contracts.js";
/**
 * Read-only storage for `http` and `https` URLs. It cannot list, so a table needs its version hint,
 * or must be opened by a metadata file.
 *
 * @param {object} [options]
 * @param {Record<string, string>} [options.headers] Sent with every request.
 * @param {(url: string, init: RequestInit) => Promise<Response>} [options.fetch]
 * @returns {Storage}
 */
export declare function httpStorage(options?: {
    headers?: Record<string, string>;
    fetch?: (url: string, init: RequestInit) => Promise<Response>;
}): Storage;
