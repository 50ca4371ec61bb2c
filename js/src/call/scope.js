import { IceplanError } from "../errors.js";

/** Work that can be stopped. Unlike a bare signal, it can also cut short a wait. */
export class Scope {
  #controller = new AbortController();
  /** @type {Set<(reason: unknown) => void>} */
  #waiters = new Set();
  /** @type {(() => void)[]} */
  #cleanups = [];

  get signal() {
    return this.#controller.signal;
  }

  /**
   * Stops this scope when `signal` aborts.
   *
   * @param {AbortSignal | undefined} signal
   * @param {number} [delay] Milliseconds to go on for afterwards.
   */
  follow(signal, delay = 0) {
    if (!signal) return this;
    const onAbort = () => {
      const error = interruption(signal.reason);
      if (delay > 0) this.stopAfter(delay, error);
      else this.stop(error);
    };
    if (signal.aborted) onAbort();
    signal.addEventListener("abort", onAbort);
    this.#cleanups.push(() => signal.removeEventListener("abort", onAbort));
    return this;
  }

  /**
   * @param {number} ms
   * @param {IceplanError} error
   */
  stopAfter(ms, error) {
    const timer = setTimeout(() => this.stop(error), ms);
    this.#cleanups.push(() => clearTimeout(timer));
  }

  /** @param {IceplanError} error */
  stop(error) {
    this.#controller.abort(error);
    for (const reject of this.#waiters) reject(this.signal.reason);
    this.#waiters.clear();
  }

  /** Stops whatever is still running, and lets go of timers and signals. */
  close() {
    for (const cleanup of this.#cleanups.splice(0)) cleanup();
    this.stop(new IceplanError("canceled", "the call has ended"));
  }

  /** Throws if the scope has stopped. */
  check() {
    this.signal.throwIfAborted();
  }

  /**
   * Waits for a promise, but no longer than the scope lasts.
   *
   * @template T
   * @param {Promise<T> | T} promise
   * @returns {Promise<T>}
   */
  wait(promise) {
    return new Promise((resolve, reject) => {
      if (this.signal.aborted) reject(this.signal.reason);
      else this.#waiters.add(reject);
      Promise.resolve(promise)
        .then(resolve, reject)
        .finally(() => this.#waiters.delete(reject));
    });
  }

  /** @param {number} ms */
  async sleep(ms) {
    let timer;
    try {
      await this.wait(
        new Promise((resolve) => {
          timer = setTimeout(resolve, ms);
        }),
      );
    } finally {
      clearTimeout(timer);
    }
  }
}

/** @param {unknown} cause An aborted signal's reason. */
function interruption(cause) {
  if (cause instanceof IceplanError) return cause;
  return cause instanceof DOMException && cause.name === "TimeoutError"
    ? new IceplanError("timeout", "the deadline passed", { cause })
    : new IceplanError("canceled", "the call was canceled", { cause });
}
