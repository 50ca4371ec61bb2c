/** @import { Manifest } from "iceplan" */
/** @import { Axis } from "../analysis/ranges.js" */
/** @import { Column } from "./grid.jsx" */
import { count, UNKNOWN } from "../format.js";

/**
 * Returns a column of bars for each partition field.
 *
 * @param {Axis[]} axes
 * @param {Set<string>} [overlapping] The paths that health names.
 * @returns {Column<Manifest>[]}
 */
export function rangeColumns(axes, overlapping) {
  return axes.map((axis) => {
    return {
      title: `Range of ${axis.name}`,
      heading: <AxisHeading axis={axis} />,
      width: 215,
      grows: true,
      kind: "chart",
      cell: (manifest) => <Bar axis={axis} manifest={manifest} overlaps={Boolean(overlapping?.has(manifest.path))} />,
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
  const range = lower === upper ? axis.label(lower) : `${axis.label(lower)} to ${axis.label(upper)}`;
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
function AxisHeading({ axis }) {
  const { name, values } = axis;
  return (
    <span class="axis">
      <span>{values.length > 0 && axis.label(values[0])}</span>
      <b>{name}</b>
      <span>{values.length > 1 && axis.label(values.at(-1))}</span>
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
