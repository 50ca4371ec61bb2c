/** @import { Manifest } from "iceplan" */
/** @import { Axis } from "../analysis/ranges.js" */
/** @import { Column } from "./grid.jsx" */
import { count, UNKNOWN, value } from "../format.js";

/**
 * Returns a column of bars for each partition field.
 *
 * @param {Axis[]} axes
 * @param {Manifest[]} manifests Those to compare with each other for overlap.
 * @returns {Column<Manifest>[]}
 */
export function rangeColumns(axes, manifests) {
  return axes.map((axis) => {
    const { overlapping } = axis.overlap(manifests);
    return {
      title: `Range of ${axis.name}`,
      heading: <AxisHeading axis={axis} />,
      width: 215,
      grows: true,
      kind: "chart",
      cell: (manifest) => <Bar axis={axis} manifest={manifest} overlaps={overlapping.has(manifest)} />,
    };
  });
}

/**
 * @param {Axis} axis
 * @param {Manifest} manifest
 */
export function describeRange(axis, manifest) {
  const summary = axis.summaryOf(manifest);
  if (!summary) return "not recorded";
  const { lowerBound: lower, upperBound: upper, containsNull, containsNaN } = summary;
  const range = lower === upper ? value(lower) : `${value(lower)} to ${value(upper)}`;
  return [lower !== null && range, containsNull && "null", containsNaN && "NaN"].filter(Boolean).join(", and ");
}

/** @param {Manifest} manifest */
export function liveFiles({ addedFilesCount: added, existingFilesCount: existing }) {
  return added === null || existing === null ? UNKNOWN : count(added + existing);
}

export function RangeLegend() {
  return (
    <span class="legend">
      <span data-tone="data">data</span>
      <span data-tone="overlap">overlaps another</span>
      <span data-tone="deletes">deletes</span>
    </span>
  );
}

/** @param {{ axis: Axis }} props */
function AxisHeading({ axis: { name, values } }) {
  return (
    <span class="axis">
      <span>{values.length > 0 && value(values[0])}</span>
      <b>{name}</b>
      <span>{values.length > 1 && value(values.at(-1))}</span>
    </span>
  );
}

/** @param {{ axis: Axis, manifest: Manifest, overlaps: boolean }} props */
function Bar({ axis, manifest, overlaps }) {
  const span = axis.spanOf(manifest);
  const text = describeRange(axis, manifest);
  if (!span) return <span class="muted">{text}</span>;
  const step = 100 / axis.values.length;
  return (
    <span class="range" role="img" aria-label={overlaps ? `${text}, overlapping` : text} title={text}>
      <span
        data-tone={overlaps ? "overlap" : manifest.content}
        style={{ left: `${span.low * step}%`, width: `${(span.high - span.low + 1) * step}%` }}
      />
    </span>
  );
}
