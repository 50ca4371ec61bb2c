/** @import { Manifest, PartitionSpec, Value } from "iceplan" */

/** @typedef {{ low: number, high: number }} Span Positions on an axis, both included. */

/**
 * The bounds that manifests have for one partition field, in order and evenly spaced. Spacing by
 * rank works for every type, and keeps one outlier from squeezing the rest.
 */
export class Axis {
  #index;
  #ranks;
  /** @type {Map<Value, string | null | undefined>} */
  #texts = new Map();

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
    for (const summary of manifests.flatMap(({ partitions }) => partitions[index] ?? [])) {
      this.#texts.set(summary.lowerBound, summary.lowerText).set(summary.upperBound, summary.upperText);
    }
  }

  /** @param {Value | undefined} bound */
  label(bound = null) {
    return this.#texts.get(bound) ?? String(bound);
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
}

/**
 * Orders manifests for drawing: data before deletes, and then by where they start and end, first on
 * the axis whose bars are the shortest.
 *
 * @param {Manifest[]} manifests
 * @param {Axis[]} axes
 */
export function byRange(manifests, axes) {
  const ranked = axes.map((axis) => {
    const spans = manifests.flatMap((manifest) => axis.spanOf(manifest) ?? []);
    const covered = spans.reduce((sum, { low, high }) => sum + high - low + 1, 0);
    return { axis, ink: covered / (axis.values.length || 1) };
  });
  ranked.sort((a, b) => a.ink - b.ink);
  const keyed = manifests.map((manifest) => {
    const spans = ranked.map(({ axis }) => axis.spanOf(manifest) ?? { low: -1, high: -1 });
    return { manifest, key: [Number(manifest.content !== "data"), ...spans.flatMap(({ low, high }) => [low, high])] };
  });
  keyed.sort((a, b) => a.key.map((part, i) => part - (b.key[i] ?? 0)).find(Boolean) ?? 0);
  return keyed.map(({ manifest }) => manifest);
}
