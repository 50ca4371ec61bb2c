/** @import { CallOptions } from "./contracts.js" */
/** @import { Filter } from "./filters.js" */
/** @import { Manifest, RewriteResult } from "./model.js" */
import { platform } from "#platform";
import { Call } from "./call/call.js";
import { Rewriter } from "./call/rewriter.js";
import * as decode from "./decode.js";
import * as encode from "./encode.js";
import { IceplanError } from "./errors.js";
import { messageOf } from "./failures.js";

/**
 * Regroups the entries of a branch's newest snapshot into sorted manifests of a good size, in one
 * commit. Like a scan, it is immutable.
 */
export class RewriteManifests {
  #table;
  /** @type {Record<string, unknown>} */
  #request = {};
  /** @type {((manifest: Manifest) => boolean | Promise<boolean>) | undefined} */
  #choose;

  /**
   * @internal
   * @param {{ version: () => import("./version.js").Version, refresh: (options: CallOptions) => Promise<void> }} table
   */
  constructor(table) {
    this.#table = table;
  }

  /**
   * Rewrites another branch than `main`. Every other ref stays as it is, and a tag or an unknown
   * name is an `invalid-argument`.
   *
   * @param {string} name
   */
  branch(name) {
    // A missing name must not stand for main.
    return this.#with({ branch: name ?? "" });
  }

  /**
   * Leaves the selected manifests of a spec alone unless there are at least this many. Data
   * manifests and delete manifests are counted apart.
   *
   * @param {number} count
   */
  minManifests(count) {
    return this.#with({ "min-manifests": Math.ceil(count) });
  }

  /**
   * Selects the manifests of another partition spec than the default. They keep that spec.
   *
   * @param {number} id
   */
  specId(id) {
    return this.#with({ "spec-id": id });
  }

  /** Selects the manifests of every spec. */
  allSpecs() {
    return this.#with({ "all-specs": true });
  }

  /**
   * Selects the manifests for which a function is true. It replaces an earlier function, and is
   * asked again if a conflict forces a new plan.
   *
   * @param {(manifest: Manifest) => boolean | Promise<boolean>} choose
   */
  rewriteIf(choose) {
    const rewrite = this.#with({ choose: true });
    rewrite.#choose = choose;
    return rewrite;
  }

  /**
   * Selects manifests by text, such as `length < 8MiB and age > 7d`.
   *
   * @param {string} text
   */
  condition(text) {
    return this.#with({ condition: text });
  }

  /**
   * Orders entries by partition fields. Default: the whole partition.
   *
   * @param {string[]} partitionFields
   */
  sortBy(...partitionFields) {
    return this.#with({ "sort-by": partitionFields });
  }

  /**
   * Names a folder where manifests are written first. They are moved before the commit.
   *
   * @param {string} location
   */
  stagingLocation(location) {
    return this.#with({ "staging-location": location && platform.absolute(location) });
  }

  /**
   * Adds an entry to the new snapshot's summary.
   *
   * @param {string} name
   * @param {string} value
   */
  snapshotProperty(name, value) {
    const properties = /** @type {object | undefined} */ (this.#request["snapshot-properties"]);
    return this.#with({ "snapshot-properties": { ...properties, [name]: value } });
  }

  /**
   * Sets the size of a new manifest. Default: the table's `commit.manifest.target-size-bytes`.
   *
   * @param {number} bytes
   */
  targetSize(bytes) {
    return this.#with({ "target-size": Math.ceil(bytes) });
  }

  /**
   * Names a query whose opened manifests are counted before and after. It does not choose what is
   * rewritten.
   *
   * @param {Filter} query
   */
  filter(query) {
    return this.#with({ filter: encode.filter(query) });
  }

  /**
   * Reads every manifest, and commits true counts, totals and partition summaries even if the layout
   * stays. It accepts that the table has fewer files than its summary says.
   */
  recount() {
    return this.#with({ recount: true });
  }

  /**
   * Records new files under the path at which the table was opened, and not under its own location.
   * It is for a copy that stays where it is.
   */
  recordOpenedPath() {
    return this.#with({ "record-opened-path": true });
  }

  /**
   * Returns what `execute` would do, and writes nothing to the table.
   *
   * @param {CallOptions} [options]
   * @returns {Promise<RewriteResult>}
   */
  dryRun(options = {}) {
    return this.#with({ "dry-run": true }).#run(options);
  }

  /**
   * Rewrites and commits, and then refreshes the table. The result has no snapshot if the manifests
   * were already in order.
   *
   * After any error but `commit-unknown`, the table is as it was. Once the signal aborts, this takes
   * up to 30 seconds more to remove its files, or to see through a commit that is under way; it may
   * then succeed.
   *
   * @param {CallOptions} [options]
   * @returns {Promise<RewriteResult>}
   */
  async execute(options = {}) {
    const { context, source, view } = this.#table.version();
    if (context.policy.readOnly) {
      throw new IceplanError("denied", `refusing to rewrite ${source.name}: the policy is read-only (policy.readOnly)`);
    }
    if (view.readOnly)
      throw new IceplanError("unsupported", `cannot rewrite ${source.name}: its catalog takes no commits`);
    const result = await this.#run(options);
    if (result.snapshot && !options.signal?.aborted) {
      await this.#table.refresh({ signal: options.signal }).catch((error) => {
        options.onWarning?.(`the rewrite was committed, but the table was not refreshed: ${messageOf(error)}`);
      });
    }
    return result;
  }

  /** @param {CallOptions} options */
  #run(options) {
    const version = this.#table.version();
    /** @param {unknown[]} manifests */
    const choose = async (manifests) => {
      const chosen = [];
      for (const manifest of manifests)
        chosen.push(Boolean(await this.#choose?.(decode.manifest(manifest, version.specs))));
      return chosen;
    };
    return Call.make(version, "rewrite", options, async (call) =>
      decode.rewriteResult(await new Rewriter(call, this.#request, choose).run(), version.specs),
    );
  }

  /** @param {Record<string, unknown>} keys */
  #with(keys) {
    const rewrite = new RewriteManifests(this.#table);
    rewrite.#request = { ...this.#request, ...keys };
    rewrite.#choose = this.#choose;
    return rewrite;
  }
}
