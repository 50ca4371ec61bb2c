// Gives the tests the package as a bundler builds it for the web.

import * as iceplan from "iceplan";
import * as conformance from "../../support/conformance.js";

Object.assign(globalThis, { iceplan, conformance });
