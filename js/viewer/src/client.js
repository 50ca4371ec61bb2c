/** @import { Progress } from "iceplan" */
/** @import { Methods } from "./worker/methods.js" */
import { useEffect, useState } from "preact/hooks";
import { SERVED } from "./served.js";

/** A worker's script comes from the server, so none starts once that has gone. */
const CRASH = SERVED
  ? "iceplan view may no longer be running. If so, run it again and open its new address. Otherwise, reload the page."
  : "the planner's worker stopped; reload the page";

/** @typedef {{ code: string, message: string, details: import("iceplan").ErrorDetails }} Failure */
/** @typedef {{ id: number, value?: unknown, error?: Failure, progress?: Progress, warning?: string }} Reply */

/**
 * @template {keyof Methods} M
 * @typedef {Parameters<Methods[M]>[0]} Input
 */

/**
 * @template {keyof Methods} M
 * @typedef {Awaited<ReturnType<Methods[M]>>} Output
 */

/** The page's end of the worker that holds one table. */
export class Client {
  #worker = new Worker(new URL("./worker/main.js", import.meta.url), { type: "module" });
  /** @type {Map<number, (reply: Reply) => void>} */
  #listeners = new Map();
  #nextId = 0;
  /** @type {Failure | undefined} */
  #crash;

  /** @param {(message: string) => void} onWarning */
  constructor(onWarning) {
    this.#worker.onmessage = (/** @type {MessageEvent<Reply>} */ { data }) => {
      if (data.warning) onWarning(data.warning);
      else this.#listeners.get(data.id)?.(data);
    };
    this.#worker.onerror = () => {
      this.#crash = { code: "internal", message: CRASH, details: {} };
      for (const [id, listener] of this.#listeners) listener({ id, error: this.#crash });
    };
  }

  /**
   * Starts a request, and returns the function that cancels it.
   *
   * @template {keyof Methods} M
   * @param {M} method
   * @param {Input<M>} input
   * @param {(reply: Omit<Reply, "value"> & { value?: Output<M> }) => void} listener
   */
  request(method, input, listener) {
    const id = this.#nextId++;
    this.#listeners.set(id, (reply) => {
      if (!reply.progress) this.#listeners.delete(id);
      listener(/** @type {Parameters<typeof listener>[0]} */ (reply));
    });
    if (this.#crash) listener({ id, error: this.#crash });
    else this.#worker.postMessage({ id, method, input });
    return () => {
      if (this.#listeners.delete(id)) this.#worker.postMessage({ id });
    };
  }

  /** Ends the worker, and with it the table's credentials. */
  close() {
    this.#worker.terminate();
  }
}

/**
 * @template T
 * @typedef {object} Request
 * @property {"running" | "done" | "failed" | "canceled"} status
 * @property {T} [value] While running, the result for the previous input, if any.
 * @property {Failure} [error]
 * @property {Progress} [progress]
 * @property {() => void} cancel
 * @property {() => void} retry
 */

/**
 * Keeps a request's result up to date with its input.
 *
 * @template {keyof Methods} M
 * @param {Client} client
 * @param {M} method
 * @param {Input<M>} input
 * @param {string} [key] Tells inputs apart. Default: their JSON.
 * @returns {Request<Output<M>>}
 */
export function useRequest(client, method, input, key = JSON.stringify(input)) {
  const [attempt, setAttempt] = useState(0);
  const id = `${attempt} ${key}`;
  const [state, setState] = useState(
    /** @type {Omit<Request<Output<M>>, "retry"> & { id: string }} */ ({ id: "", status: "running", cancel() {} }),
  );

  useEffect(() => {
    const cancel = () => {
      stop();
      setState({ id, status: "canceled", cancel });
    };
    setState(({ value }) => ({ id, status: "running", value, cancel }));
    const stop = client.request(method, input, ({ value, error, progress }) => {
      if (progress) setState((state) => ({ ...state, progress }));
      else setState({ id, status: error ? "failed" : "done", value, error, cancel });
    });
    return stop;
  }, [client, method, id]);

  const retry = () => setAttempt(attempt + 1);
  return state.id === id ? { ...state, retry } : { status: "running", value: state.value, cancel() {}, retry };
}
