/** @import { Scope } from "../call/scope.js" */
import { Instance } from "./instance.js";

const MOST_IDLE = 8;
// Memory never shrinks, so only dropping an instance gives it back.
const LARGEST_IDLE = 128 * 2 ** 20;

/** Lends instances of one module, and keeps a few between calls. */
export class Pool {
  #module;
  #free;
  /** @type {Instance[]} */
  #idle = [];
  /** @type {Set<() => void>} */
  #waiting = new Set();

  /**
   * @param {() => Promise<WebAssembly.Module>} module
   * @param {number} limit The most instances that may be lent at once.
   */
  constructor(module, limit) {
    this.#module = module;
    this.#free = limit;
  }

  /** How many instances `take` would lend without waiting. */
  get free() {
    return this.#free;
  }

  /**
   * @param {number} cap
   * @param {Scope} scope
   */
  async take(cap, scope) {
    while (this.#free === 0) await this.#turn(scope);
    this.#free--;
    // The last one back is the likeliest to have the table parsed.
    const index = this.#idle.findLastIndex((instance) => instance.cap === cap);
    try {
      if (index >= 0) return /** @type {Instance} */ (this.#idle.splice(index, 1)[0]);
      return await Instance.start(await scope.wait(this.#module()), cap);
    } catch (error) {
      this.#vacate();
      throw error;
    }
  }

  /** @param {Instance} instance */
  give(instance) {
    if (instance.alive && instance.size <= LARGEST_IDLE) this.#idle.push(instance);
    if (this.#idle.length > MOST_IDLE) this.#idle.shift();
    this.#vacate();
  }

  /** @param {Scope} scope */
  #turn(scope) {
    return scope.wait(new Promise((resolve) => this.#waiting.add(() => resolve(null))));
  }

  #vacate() {
    this.#free++;
    for (const wake of this.#waiting) wake();
    this.#waiting.clear();
  }
}
