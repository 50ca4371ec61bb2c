/** @import { Source } from "../address.js" */
/** @import { Client, Failure } from "../client.js" */
/** @import { Access } from "../worker/connect.js" */
/** @import { Checkup } from "../worker/warehouse.js" */
import { compareNames } from "./order.js";

const TABLES_AT_ONCE = 3;

/**
 * A table that has neither a checkup nor an error is yet to be checked.
 *
 * @typedef {{ name: string, checkup?: Checkup, error?: Failure }} Entry
 */

/** Lists a warehouse and checks its tables, a few at once. It outlives its screen, so that coming back costs nothing. */
export class Survey {
  /** @type {Entry[] | undefined} Undefined until the tables are listed. */
  entries;
  /** @type {string[]} The folders or namespaces that could not be listed. */
  unlisted = [];
  /** @type {Failure | undefined} Why there is no list. */
  error;
  /** Whether the user has stopped it. */
  canceled = false;

  #connect;
  /** @type {Pick<Client, "request" | "close"> | undefined} */
  #client;
  #input;
  /** @type {Map<Entry | "list", () => void>} The function that cancels each request. */
  #running = new Map();
  /** @type {(() => void) | undefined} */
  #onChange;

  /**
   * @param {() => Pick<Client, "request" | "close">} connect Starts the worker, once it is needed.
   * @param {{ source: Source, access: Access }} input
   */
  constructor(connect, input) {
    this.#connect = connect;
    this.#input = input;
  }

  get busy() {
    return this.#running.size > 0;
  }

  /**
   * Works until the function that it returns is called. So an open table has the machine to itself.
   *
   * @param {() => void} onChange
   */
  watch(onChange) {
    this.#onChange = onChange;
    this.#advance();
    return () => {
      this.#onChange = undefined;
      this.#stop();
    };
  }

  cancel() {
    this.canceled = true;
    this.#stop();
    this.#onChange?.();
  }

  resume() {
    this.canceled = false;
    this.#advance();
  }

  /** Lists and checks everything again. */
  restart() {
    this.#stop();
    this.entries = this.error = undefined;
    this.unlisted = [];
    this.resume();
  }

  close() {
    this.#client?.close();
  }

  get #worker() {
    this.#client ??= this.#connect();
    return this.#client;
  }

  #stop() {
    for (const cancel of this.#running.values()) cancel();
    this.#running.clear();
  }

  #advance() {
    if (this.#onChange && !this.canceled && !this.error) {
      if (!this.entries && !this.busy) this.#list();
      for (const entry of this.entries ?? []) {
        if (this.#running.size >= TABLES_AT_ONCE) break;
        if (!entry.checkup && !entry.error && !this.#running.has(entry)) this.#check(entry);
      }
    }
    this.#onChange?.();
  }

  #list() {
    const cancel = this.#worker.request("tables", this.#input, ({ value, error }) =>
      this.#finish("list", () => {
        this.entries = value?.names.sort(compareNames).map((name) => ({ name }));
        this.unlisted = value?.failures ?? [];
        this.error = error;
      }),
    );
    this.#running.set("list", cancel);
  }

  /** @param {Entry} entry */
  #check(entry) {
    const cancel = this.#worker.request("checkup", { name: entry.name }, ({ value, error }) =>
      this.#finish(entry, () => Object.assign(entry, { checkup: value, error })),
    );
    this.#running.set(entry, cancel);
  }

  /**
   * A client whose worker has crashed answers before `request` returns, so this waits for that.
   *
   * @param {Entry | "list"} request
   * @param {() => void} record
   */
  #finish(request, record) {
    queueMicrotask(() => {
      if (!this.#running.delete(request)) return;
      record();
      this.#advance();
    });
  }
}
