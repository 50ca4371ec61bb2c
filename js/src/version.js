/** @import { Context, Target } from "./call/call.js" */
/** @import { CallOptions } from "./contracts.js" */
/** @import { PartitionSpec } from "./model.js" */
/** @import { Wire } from "./sandbox/wire.js" */
import { platform } from "#platform";
import { randomBytes, toHex } from "./bytes.js";
import { Call } from "./call/call.js";
import { placeOf } from "./call/locations.js";
import * as decode from "./decode.js";

/**
 * A table as of one metadata file. `metadata` is the result of `open`.
 *
 * @typedef {Target & { metadata: Wire, specs: Map<number, PartitionSpec> }} Version
 */

/**
 * Finds and checks a table's current metadata.
 *
 * @param {Context} context
 * @param {CallOptions} options
 * @returns {Promise<Version>}
 */
export function openVersion(context, options) {
  const { location = "", catalog, name } = context.origin;
  const pathMap = context.policy.pathMap.map(({ from, to }) => ({ from, to: platform.absolute(to) }));
  const source = { location, name, key: toHex(randomBytes(16)), "path-map": pathMap };
  const view = { named: [placeOf(location), ...pathMap.map(({ to }) => to)] };

  return Call.make({ context, source, view }, "open", options, async (call) => {
    const loaded = catalog && (await call.load(call.scope));
    const metadata = await call.run({
      source: { ...source, "metadata-location": loaded?.metadataLocation, "commit-style": loaded?.commitStyle },
    });
    const specs = new Map(decode.list(metadata["partition-specs"], decode.spec).map((spec) => [spec.specId, spec]));
    return { context, source: metadata.source, view: call.files.view, metadata, specs };
  });
}
