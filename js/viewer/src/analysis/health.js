/** @import { Manifest, PartitionSpec } from "iceplan" */
/** @import { FileCensus } from "./census.js" */
import { bytes, compact, count, percent, plural } from "../format.js";
import { sizeProperty } from "./census.js";
import { Axis } from "./ranges.js";

/**
 * @typedef {object} Finding
 * @property {boolean} healthy
 * @property {string} title
 * @property {string} detail
 * @property {string} screen Where to look closer.
 */

/** Fewer than this of anything is not worth a job. */
const FEW = 10;

/**
 * Checks a snapshot, and returns the problems first. docs/viewer.md lists the thresholds.
 *
 * @param {{ properties: Record<string, string>, spec: PartitionSpec }} table
 * @param {Manifest[]} manifests
 * @param {FileCensus} census
 * @returns {Finding[]}
 */
export function findings({ properties, spec }, manifests, census) {
  const data = manifests.filter(({ content }) => content === "data");
  const all = [smallManifests(data, properties), overlap(data, spec), smallFiles(census), deletes(census)];
  return all.sort((a, b) => Number(a.healthy) - Number(b.healthy));
}

/**
 * @param {Manifest[]} manifests
 * @param {Record<string, string>} properties
 * @returns {Finding}
 */
function smallManifests(manifests, properties) {
  const target = sizeProperty(properties, "commit.manifest.target-size-bytes", 8 * 2 ** 20);
  const small = manifests.filter(({ length }) => length < target / 4).length;
  const detail = `${count(small)} of ${plural(manifests.length, "data manifest")} are under a quarter of the ${bytes(target)} target.`;
  return small < FEW
    ? { healthy: true, title: "Few small manifests", detail, screen: "manifests" }
    : {
        healthy: false,
        title: "Many small manifests",
        detail: `${detail} Each is a request that planning may make.`,
        screen: "rewrite",
      };
}

/**
 * @param {Manifest[]} manifests
 * @param {PartitionSpec} spec
 * @returns {Finding}
 */
function overlap(manifests, spec) {
  const own = manifests.filter(({ specId }) => specId === spec.specId);
  const results = spec.fields.map((_, index) => {
    const axis = new Axis(own, spec, index);
    return { name: axis.name, ...axis.overlap(own) };
  });
  // A table can be sorted by only one field first, so it is judged by its best.
  const [best] = results.sort((a, b) => a.deepest - b.deepest || a.overlapping.size - b.overlapping.size);
  if (!best || best.overlapping.size === 0) {
    const detail = best ? `No manifest reaches into another's range of ${best.name}.` : "The table is not partitioned.";
    return { healthy: true, title: "No overlapping manifests", detail, screen: "manifests" };
  }
  const detail =
    `${count(best.overlapping.size)} of ${plural(own.length, "manifest")} reach into the range of others, ` +
    `so a query for one ${best.name} opens up to ${count(best.deepest)}.`;
  return { healthy: false, title: "Overlapping manifests", detail, screen: "manifests" };
}

/**
 * @param {FileCensus} census
 * @returns {Finding}
 */
function smallFiles({ data, smallFiles: small, smallFileSize, targetFileSize }) {
  const detail =
    `${count(small)} of ${plural(data.files, "data file")} (${percent(small, data.files)}) ` +
    `are under ${bytes(smallFileSize)}, against a target of ${bytes(targetFileSize)}.`;
  return small < FEW || small < data.files / 10
    ? { healthy: true, title: "Few small files", detail, screen: "files" }
    : {
        healthy: false,
        title: "Many small files",
        detail: `${detail} Compact them with your engine.`,
        screen: "partitions",
      };
}

/**
 * @param {FileCensus} census
 * @returns {Finding}
 */
function deletes({ data, positionDeletes: position, equalityDeletes: equality }) {
  const [files, rows] = [position.files + equality.files, position.rows + equality.rows];
  const detail =
    files === 0
      ? "The snapshot has no delete files."
      : `${count(position.files)} position and ${plural(equality.files, "equality delete file")} hold ` +
        `${compact(rows)} deletes, for ${compact(data.rows)} rows in ${plural(data.files, "data file")}.`;
  const builtUp = (files >= FEW && files >= data.files / 10) || (rows > 0 && rows >= data.rows / 10);
  return builtUp
    ? {
        healthy: false,
        title: "Deletes have built up",
        detail: `${detail} Every read must apply them.`,
        screen: "partitions",
      }
    : { healthy: true, title: "No build-up of deletes", detail, screen: "partitions" };
}
