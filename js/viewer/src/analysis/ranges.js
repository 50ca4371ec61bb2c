/** @import { Manifest, PartitionSpec, Value } from "iceplan" */

/** @typedef {{ low: number, high: number }} Span Positions on an axis, both included. */

/**
 * The bounds that manifests have for one partition field, in order and evenly spaced. Spacing by
 * rank works for every type, and keeps one outlier from squeezing the rest.
 */
export class Axis {
  #index;
  #ranks;

  /**
   * @param {Manifest[]} manifests All of one spec.
   * @param {PartitionSpec} spec
   * @param {number} index Of the field in the spec.
   */
  constructor(manifests, spec, index) {
    this.#index = index;
    this.name = spec.fields[index]?.name ?? "";
    const bounds = manifests.flatMap(({ partitions }) => [
      partitions[index]?.lowerBound,
      partitions[index]?.upperBound,
    ]);
    const known = /** @type {NonNullable<Value>[]} */ (bounds.filter((bound) => bound !== null && bound !== undefined));
    /** @type {(bound: NonNullable<Value>) => NonNullable<Value>} */
    const key = spec.fields[index]?.type.startsWith("decimal") ? Number : (bound) => bound;
    this.values = [...new Set(known)].sort((a, b) => Number(key(a) > key(b)) - Number(key(a) < key(b)));
    this.#ranks = new Map(/** @type {unknown[]} */ (this.values).map((value, rank) => [value, rank]));
  }

  /** @param {Manifest} manifest */
  summaryOf(manifest) {
    return manifest.partitions[this.#index];
  }

  /**
   * @param {Manifest} manifest
   * @returns {Span | undefined} None if it has no bounds, as when every value is null.
   */
  spanOf(manifest) {
    const summary = this.summaryOf(manifest);
    const [low, high] = [this.#ranks.get(summary?.lowerBound), this.#ranks.get(summary?.upperBound)];
    return low === undefined || high === undefined || low > high ? undefined : { low, high };
  }

  /**
   * Finds the data manifests whose range reaches into another's. Sorted manifests may well meet at
   * one value, so that does not count.
   *
   * @param {Manifest[]} manifests
   * @returns {{ overlapping: Set<Manifest>, deepest: number }} `deepest` is the most that cover one value.
   */
  overlap(manifests) {
    const spans = manifests.flatMap((manifest) => {
      const span = manifest.content === "data" && this.spanOf(manifest);
      return span ? { manifest, ...span } : [];
    });
    const startedBy = this.#countUpTo(spans.map(({ low }) => low));
    const endedBy = this.#countUpTo(spans.map(({ high }) => high));
    const wide = spans.filter(({ low, high }) => low < high && startedBy(high - 1) - endedBy(low) > 1);
    return {
      overlapping: new Set(wide.map(({ manifest }) => manifest)),
      deepest: spans.reduce((most, { low }) => Math.max(most, startedBy(low) - endedBy(low - 1)), 0),
    };
  }

  /**
   * @param {number[]} ranks
   * @returns {(rank: number) => number} How many of `ranks` are at or below a rank.
   */
  #countUpTo(ranks) {
    const counts = this.values.map(() => 0);
    for (const rank of ranks) counts[rank] = (counts[rank] ?? 0) + 1;
    let sum = 0;
    for (const [rank, count] of counts.entries()) {
      sum += count;
      counts[rank] = sum;
    }
    return (rank) => counts[rank] ?? 0;
  }
}

/**
 * Orders manifests for drawing: data before deletes, and then by where they start and end, first on
 * the axis that tells them apart best.
 *
 * @param {Manifest[]} manifests
 * @param {Axis[]} axes
 */
export function byRange(manifests, axes) {
  const ranked = axes.map((axis) => ({ axis, ...axis.overlap(manifests) }));
  ranked.sort((a, b) => a.overlapping.size - b.overlapping.size);
  const keyed = manifests.map((manifest) => {
    const spans = ranked.map(({ axis }) => axis.spanOf(manifest) ?? { low: -1, high: -1 });
    return { manifest, key: [Number(manifest.content !== "data"), ...spans.flatMap(({ low, high }) => [low, high])] };
  });
  keyed.sort((a, b) => a.key.map((part, i) => part - (b.key[i] ?? 0)).find(Boolean) ?? 0);
  return keyed.map(({ manifest }) => manifest);
}
