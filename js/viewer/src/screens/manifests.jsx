/** @import { Manifest, PartitionSpec } from "iceplan" */
/** @import { Column } from "../ui/grid.jsx" */
/** @import { ScreenProps } from "./index.js" */
import { useMemo, useState } from "preact/hooks";
import { Axis, byRange } from "../analysis/ranges.js";
import { useRequest } from "../client.js";
import { baseName, bytes, count, plural, time } from "../format.js";
import { Grid } from "../ui/grid.jsx";
import { Facts, Switch } from "../ui/parts.jsx";
import { describeRange, liveFiles, RangeLegend, rangeColumns } from "../ui/range-columns.jsx";
import { Empty, Loaded } from "../ui/status.jsx";

/** @param {ScreenProps} props */
export function Manifests({ client, table, address }) {
  const request = useRequest(client, "manifests", { snapshot: address.snapshot });
  return <Loaded request={request}>{(manifests) => <BySpec manifests={manifests} specs={table.specs} />}</Loaded>;
}

/**
 * Ranges compare only within a spec, so one is shown at a time.
 *
 * @param {{ manifests: Manifest[], specs: PartitionSpec[] }} props
 */
function BySpec({ manifests, specs }) {
  const [chosen, setChosen] = useState("");
  const used = specs.filter((spec) => manifests.some(({ specId }) => specId === spec.specId));
  const spec = used.find(({ specId }) => String(specId) === chosen) ?? used.at(-1);
  if (!spec) return <Empty>The snapshot has no manifests.</Empty>;
  const options = Object.fromEntries(used.map(({ specId }) => [String(specId), `Spec ${specId}`]));
  const size = manifests.reduce((sum, { length }) => sum + length, 0);
  return (
    <>
      <div class="row">
        {used.length > 1 && (
          <Switch label="Partition spec" options={options} value={String(spec.specId)} onChange={setChosen} />
        )}
        <span class="muted">
          {plural(manifests.length, "manifest")}, {bytes(size)}. A query opens each one whose bars it touches.
        </span>
        <RangeLegend />
      </div>
      <Ranges key={spec.specId} manifests={manifests} spec={spec} />
    </>
  );
}

/** @param {{ manifests: Manifest[], spec: PartitionSpec }} props */
function Ranges({ manifests, spec }) {
  const { axes, rows, bars } = useMemo(() => {
    const own = manifests.filter(({ specId }) => specId === spec.specId);
    const axes = spec.fields.map((_, index) => new Axis(own, spec, index));
    return { axes, rows: byRange(own, axes), bars: rangeColumns(axes, own) };
  }, [manifests, spec]);

  /** @type {Column<Manifest>[]} */
  const columns = [
    ...bars,
    { title: "Files", width: 70, kind: "number", cell: liveFiles },
    { title: "Size", width: 90, kind: "number", cell: ({ length }) => bytes(length) },
    { title: "Manifest", width: 170, grows: bars.length === 0, kind: "code", cell: ({ path }) => baseName(path) },
  ];

  /** @param {Manifest} manifest */
  const details = (manifest) => (
    <>
      <h2>{manifest.content === "data" ? "Data" : "Delete"} manifest</h2>
      <Facts
        pairs={[
          ["Path", manifest.path],
          ...axes.map(
            (axis) => /** @type {[string, string]} */ ([`Range of ${axis.name}`, describeRange(axis, manifest)]),
          ),
          ["Added by", String(manifest.addedSnapshotId)],
          ["Added (UTC)", time(manifest.addedTimestampMs)],
          ["Sequence numbers", `${manifest.minSequenceNumber} to ${manifest.sequenceNumber}`],
          ["Added files", count(manifest.addedFilesCount)],
          ["Existing files", count(manifest.existingFilesCount)],
          ["Deleted files", count(manifest.deletedFilesCount)],
        ]}
      />
    </>
  );
  return (
    <Grid label="Manifests" columns={columns} length={rows.length} rowAt={(index) => rows[index]} details={details} />
  );
}
