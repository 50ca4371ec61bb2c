import type { CallOptions } from "./contracts.js";
import type { Filter } from "./filters.js";
import type { Manifest, RewriteResult } from "./model.js";
/**
 * Regroups the entries of a branch's newest snapshot into sorted manifests of a good size, in one
 * commit. Like a scan, it is immutable.
 */
export declare class RewriteManifests {
    #private;
    /**
     * Rewrites another branch than `main`. Every other ref stays as it is, and a tag or an unknown
     * name is an `invalid-argument`.
     *
     * @param {string} name
     */
    branch(name: string): RewriteManifests;
    /**
     * Leaves the selected manifests of a spec alone unless there are at least this many. Data
     * manifests and delete manifests are counted apart.
     *
     * @param {number} count
     */
    minManifests(count: number): RewriteManifests;
    /**
     * Selects the manifests of another partition spec than the default. They keep that spec.
     *
     * @param {number} id
     */
    specId(id: number): RewriteManifests;
    /** Selects the manifests of every spec. */
    allSpecs(): RewriteManifests;
    /**
     * Selects the manifests for which a function is true. It replaces an earlier function, and is
     * asked again if a conflict forces a new plan.
     *
     * @param {(manifest: Manifest) => boolean | Promise<boolean>} choose
     */
    rewriteIf(choose: (manifest: Manifest) => boolean | Promise<boolean>): RewriteManifests;
    /**
     * Selects manifests by text, such as `length < 8MiB and age > 7d`.
     *
     * @param {string} text
     */
    condition(text: string): RewriteManifests;
    /**
     * Orders entries by partition fields. Default: the whole partition.
     *
     * @param {string[]} partitionFields
     */
    sortBy(...partitionFields: string[]): RewriteManifests;
    /**
     * Names a folder where manifests are written first. They are moved before the commit.
     *
     * @param {string} location
     */
    stagingLocation(location: string): RewriteManifests;
    /**
     * Adds an entry to the new snapshot's summary.
     *
     * @param {string} name
     * @param {string} value
     */
    snapshotProperty(name: string, value: string): RewriteManifests;
    /**
     * Sets the size of a new manifest. Default: the table's `commit.manifest.target-size-bytes`.
     *
     * @param {number} bytes
     */
    targetSize(bytes: number): RewriteManifests;
    /**
     * Names a query whose opened manifests are counted before and after. It does not choose what is
     * rewritten.
     *
     * @param {Filter} query
     */
    filter(query: Filter): RewriteManifests;
    /**
     * Reads every manifest, and commits true counts, totals and partition summaries even if the layout
     * stays. It accepts that the table has fewer files than its summary says.
     */
    recount(): RewriteManifests;
    /**
     * Records new files under the path at which the table was opened, and not under its own location.
     * It is for a copy that stays where it is.
     */
    recordOpenedPath(): RewriteManifests;
    /**
     * Returns what `execute` would do, and writes nothing to the table.
     *
     * @param {CallOptions} [options]
     * @returns {Promise<RewriteResult>}
     */
    dryRun(options?: CallOptions): Promise<RewriteResult>;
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
    execute(options?: CallOptions): Promise<RewriteResult>;
}
