// Stands in for support/contract.js, so that Node's contract tests run in a Worker, a case for each request.

import { mock } from "node:test";

export * from "../../support/spelling.js";

// Imported within a request, since they may open a table.
const SOURCES = {
  filters: () => import("../../node/contract-filters.test.js"),
  guard: () => import("../../node/contract-guard.test.js"),
  index: () => import("../../node/contract-index.test.js"),
  policy: () => import("../../node/contract-policy.test.js"),
  upkeep: () => import("../../node/contract-upkeep.test.js"),
};
const runners = {};

export function contract(file, run) {
  runners[file] = run;
}

export async function runContractCase({ file, c }) {
  await SOURCES[file]();
  const timers = new Timers();
  try {
    await runners[file](c, { mock: { method: mock.method.bind(mock), timers }, after() {} });
  } finally {
    mock.restoreAll();
  }
}

/** The part of node:test's mock timers that the guard's cases use. workerd has none. */
class Timers {
  #now = 0;
  #pending = new Set();

  enable() {
    mock.method(globalThis, "setTimeout", (callback, ms = 0) => {
      const timer = { callback, at: this.#now + ms };
      this.#pending.add(timer);
      return timer;
    });
    mock.method(globalThis, "clearTimeout", (timer) => this.#pending.delete(timer));
  }

  tick(ms) {
    this.#now += ms;
    for (const timer of this.#pending) {
      if (timer.at <= this.#now && this.#pending.delete(timer)) timer.callback();
    }
  }
}
