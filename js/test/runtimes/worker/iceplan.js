// Stands in for the package in Node's contract tests, which pass no module.

import module from "iceplan/iceplan.wasm";
import * as iceplan from "../../../src/index.js";

export * from "../../../src/index.js";

export class Runtime extends iceplan.Runtime {
  constructor(options) {
    super({ module, ...options });
  }
}

export const openTable = (location, options) => iceplan.openTable(location, { module, ...options });
