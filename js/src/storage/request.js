import { IceplanError } from "../errors.js";
import { messageOf } from "../failures.js";

const RETRY_DELAYS = [100, 400, 1200];
const TRANSIENT = new Set([408, 429, 500, 502, 503, 504]);

/** @typedef {(input: string, init: RequestInit) => Promise<Response>} Fetch */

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
    throw new IceplanError("storage", unreachable(url, init, cause), { cause });
  }
}

/**
 * Makes a request that is safe to repeat, a few times if need be.
 *
 * @param {() => Promise<Response>} attempt
 */
export async function withRetries(attempt) {
  for (const delay of RETRY_DELAYS) {
    try {
      const response = await attempt();
      if (!TRANSIENT.has(response.status)) return response;
      await response.body?.cancel();
    } catch (error) {
      if (!(error instanceof IceplanError && error.code === "storage")) throw error;
    }
    await new Promise((resolve) => setTimeout(resolve, delay * (0.5 + Math.random() / 2)));
  }
  return attempt();
}

/**
 * @param {number} status
 * @returns {import("../errors.js").ErrorCode}
 */
export function codeOfStatus(status) {
  if (status === 404 || status === 410) return "not-found";
  return status === 401 || status === 403 ? "unauthorized" : "storage";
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
