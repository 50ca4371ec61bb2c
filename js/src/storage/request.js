/** @import { ErrorCode } from "../errors.js" */
import { IceplanError } from "../errors.js";
import { messageOf } from "../failures.js";

const ATTEMPTS = 5;
/** In milliseconds. */
const FIRST_WAIT = 100;
/** Bounds what a server can ask for with `Retry-After`. */
const LONGEST_WAIT = 30_000;
const TRANSIENT = new Set([408, 429, 500, 502, 503, 504]);

/** @typedef {(input: string, init: RequestInit) => Promise<Response>} Fetch */

/** A request without a whole reply. It may have been applied. */
class NetworkError extends IceplanError {}

/** A reply that is not a success. */
export class StatusError extends IceplanError {
  /**
   * @param {Response} response
   * @param {string} message
   * @param {ErrorCode} [code]
   */
  constructor({ status, headers }, message, code = codeOfStatus(status)) {
    super(code, message);
    this.status = status;
    this.transient = TRANSIENT.has(status);
    const seconds = headers.get("retry-after") ?? "";
    /** How long the server asks to be left alone, in milliseconds. */
    this.retryAfter = /^\d+$/.test(seconds) ? Math.min(1000 * Number(seconds), LONGEST_WAIT) : 0;
  }
}

/**
 * Makes one request. A failure to get any answer says what to check.
 *
 * @param {string} url
 * @param {RequestInit} init
 * @param {Fetch} [fetcher]
 */
export async function send(url, init, fetcher = fetch) {
  try {
    return await fetcher(url, init);
  } catch (cause) {
    init.signal?.throwIfAborted();
    throw new NetworkError("storage", unreachable(url, init, cause), { cause });
  }
}

/**
 * Awaits the reading of a reply's body, and marks a failed connection as one.
 *
 * @template T
 * @param {Promise<T>} reading
 */
export async function received(reading) {
  try {
    return await reading;
  } catch (cause) {
    // A Cloudflare Worker gets a plain error that is marked `retryable`.
    const lost = cause instanceof TypeError || (cause instanceof Error && "retryable" in cause && cause.retryable);
    if (!lost) throw cause;
    throw new NetworkError("storage", `the reply was cut short (${messageOf(cause)})`, { cause });
  }
}

/** @param {unknown} error */
export function isTransient(error) {
  return error instanceof NetworkError || (error instanceof StatusError && error.transient);
}

/**
 * Tries something until it succeeds, fails in a way that `again` rejects, or has had its attempts.
 *
 * @template T
 * @param {() => Promise<T>} attempt
 * @param {AbortSignal} [signal] Ends a wait.
 * @param {(error: unknown) => boolean} [again]
 * @returns {Promise<T>}
 */
export async function withRetries(attempt, signal, again = isTransient) {
  for (let count = 1; ; count++) {
    try {
      return await attempt();
    } catch (error) {
      if (count === ATTEMPTS || !again(error)) throw error;
      const wait = Math.max(FIRST_WAIT * 2 ** (count - 1), error instanceof StatusError ? error.retryAfter : 0);
      // With jitter, a batch that was throttled together does not come back together.
      await sleep(wait * (1 + Math.random() / 2), signal);
      signal?.throwIfAborted();
    }
  }
}

/**
 * @param {number} milliseconds
 * @param {AbortSignal} [signal]
 * @returns {Promise<void>}
 */
function sleep(milliseconds, signal) {
  return new Promise((resolve) => {
    const wake = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", wake);
      resolve();
    };
    const timer = setTimeout(wake, signal?.aborted ? 0 : milliseconds);
    signal?.addEventListener("abort", wake);
  });
}

/**
 * @param {number} status
 * @returns {ErrorCode}
 */
export function codeOfStatus(status) {
  if (status === 404 || status === 410) return "not-found";
  return [401, 403, 419].includes(status) ? "unauthorized" : "storage";
}

/**
 * Checks the address of a server, which must have no user or query to leak into a message.
 *
 * @param {string} what
 * @param {string} address
 * @returns {string} It, without a final slash.
 */
export function endpointOf(what, address) {
  if (/^https?:\/\/[^/@?]+(\/[^?]*)?$/.test(address)) return address.replace(/\/+$/, "");
  throw new IceplanError("invalid-argument", `${what} must be an http:// or https:// URL, without a user or a query`);
}

/**
 * A browser hides whether a server is down or refuses this origin, so the message covers both.
 *
 * @param {string} url
 * @param {RequestInit} init
 * @param {unknown} cause
 */
function unreachable(url, init, cause) {
  const { origin } = new URL(url);
  const page = globalThis.location?.origin;
  if (!page || page === origin) {
    return `${origin} did not answer (${messageOf((cause instanceof Error && cause.cause) || cause)})`;
  }
  const headers = [...new Headers(init.headers).keys()];
  return (
    `${origin} is unreachable, or does not allow this page to read it (CORS). ` +
    `Configure it to allow the origin ${page} and the method ${init.method ?? "GET"}` +
    (headers.length > 0 ? `, with the request headers ${headers.join(", ")}` : "")
  );
}
