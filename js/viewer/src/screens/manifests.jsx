/** @import { Manifest, PartitionSpec } from "iceplan" */
/** @import { Column } from "../ui/grid.jsx" */
/** @import { ScreenProps } from "./index.js" */
import { useMemo } from "preact/hooks";
import { linkTo, linkToFiles } from "../address.js";
import { Axis, byRange } from "../analysis/ranges.js";
import { useRequest } from "../client.js";
import { baseName, bytes, count, plural, time } from "../format.js";
import { Grid } from "../ui/grid.jsx";
import { Facts, Switch } from "../ui/parts.jsx";
import { describeRange, liveFiles, RangeLegend, rangeColumns } from "../ui/range-columns.jsx";
import { Empty, Inline, Loaded } from "../ui/status.jsx";
import { specsOf } from "./specs.js";
import { Trail } from "./trail.jsx";

/** @param {ScreenProps} props */
export function Manifests(props) {
  const request = useRequest(props.client, "manifests", props.address.snapshot);
  return <Loaded request={request}>{(manifests) => <BySpec {...props} manifests={manifests} />}</Loaded>;
}

/**
 * Ranges compare only within a spec, so one is shown at a time.
 *
 * @param {ScreenProps & { manifests: Manifest[] }} props
 */
function BySpec({ manifests, ...props }) {
  const { client, table, address, navigate } = props;
  const overlapping = useRequest(client, "overlapping", address.snapshot);
  const used = specsOf(table, manifests);
  const wanted = String(manifests.find(({ path }) => path === address.manifest)?.specId ?? address.spec);
  const spec = used.find(({ specId }) => String(specId) === wanted) ?? used.at(-1);
  if (!spec) return <Empty>The snapshot has no manifests.</Empty>;
  const options = Object.fromEntries(used.map(({ specId }) => [String(specId), `Spec ${specId}`]));
  const size = manifests.reduce((sum, { length }) => sum + length, 0);
  return (
    <>
      <Trail {...props} here="Manifests" />
      <div class="row">
        {used.length > 1 && (
          <Switch
            label="Partition spec"
            options={options}
            value={String(spec.specId)}
            onChange={(spec) => navigate({ spec, manifest: "" })}
          />
        )}
        <span class="muted">
          {plural(manifests.length, "manifest")}, {bytes(size)}. A query opens each one whose bars it touches.
        </span>
        <Inline request={overlapping} waiting="Looking for overlaps…" />
        <RangeLegend />
      </div>
      <Ranges
        key={`${address.snapshot} ${spec.specId}`}
        {...{ address, manifests, spec }}
        overlapping={overlapping.status === "done" ? overlapping.value : undefined}
      />
    </>
  );
}

/** @param {Pick<ScreenProps, "address"> & { manifests: Manifest[], spec: PartitionSpec, overlapping?: Set<string> }} props */
function Ranges({ address, manifests, spec, overlapping }) {
  const { axes, rows } = useMemo(() => {
    const own = manifests.filter(({ specId }) => specId === spec.specId);
    const axes = spec.fields.map((_, index) => new Axis(own, spec, index));
    return { axes, rows: byRange(own, axes) };
  }, [manifests, spec]);
  const bars = rangeColumns(axes, overlapping);
  const minor = bars.length > 0;

  /** @type {Column<Manifest>[]} */
  const columns = [
    ...bars,
    { title: "Files", width: 64, minor: bars.length > 2, kind: "number", cell: liveFiles },
    { title: "Size", minor, width: 90, kind: "number", cell: ({ length }) => bytes(length) },
    {
      title: "Manifest",
      minor,
      width: 170,
      grows: bars.length === 0,
      kind: "code",
      cell: ({ path }) => baseName(path),
    },
  ];

  /** @param {Manifest} manifest */
  const details = (manifest) => (
    <>
      <h2>{manifest.content === "data" ? "Data" : "Delete"} manifest</h2>
      <a href={linkToFiles(address, { manifest: manifest.path })}>Its files</a>
      <Facts
        pairs={[
          ["Path", manifest.path],
          ...axes.map(
            (axis) => /** @type {[string, string]} */ ([`Range of ${axis.name}`, describeRange(axis, manifest)]),
          ),
          ["Size", bytes(manifest.length)],
          [
            "Added by",
            manifest.addedTimestampMs === null ? (
              `${manifest.addedSnapshotId}, which has expired`
            ) : (
              <a
                key="commit"
                href={linkTo({ ...address, screen: "snapshots", commit: String(manifest.addedSnapshotId) })}
              >
                {String(manifest.addedSnapshotId)}
              </a>
            ),
          ],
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
    <Grid
      label="Manifests"
      columns={columns}
      length={rows.length}
      rowAt={(index) => rows[index]}
      details={details}
      initial={rows.findIndex(({ path }) => path === address.manifest)}
    />
  );
}
