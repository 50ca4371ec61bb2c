/** @import { Manifest, PartitionSpec } from "iceplan" */
/** @import { Column } from "../ui/grid.jsx" */
/** @import { ScreenProps } from "./index.js" */
import { useMemo } from "preact/hooks";
import { linkTo, linkToFiles } from "../address.js";
import { Axis, byRange } from "../analysis/ranges.js";
import { useRequest } from "../client.js";
import { bytes, count, plural, time } from "../format.js";
import { Grid } from "../ui/grid.jsx";
import { Facts, FileName, Switch } from "../ui/parts.jsx";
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
  const chosen = address.manifest || address.manifestRow;
  const wanted = String(manifests.find(({ path }) => path === chosen)?.specId ?? address.spec);
  const spec = used.find(({ specId }) => String(specId) === wanted) ?? used.at(-1);
  if (!spec) return <Empty>The snapshot has no manifests.</Empty>;
  /** @param {number} id */
  const ofSpec = (id) => manifests.filter(({ specId }) => specId === id);
  const options = Object.fromEntries(
    used.map(({ specId }) => [String(specId), `Spec ${specId} (${count(ofSpec(specId).length)})`]),
  );
  const shown = ofSpec(spec.specId);
  const size = shown.reduce((sum, { length }) => sum + length, 0);
  return (
    <>
      <Trail {...props} here="Manifests" />
      <div class="row">
        {used.length > 1 && (
          <Switch
            label="Partition spec"
            options={options}
            value={String(spec.specId)}
            onChange={(spec) => navigate({ spec, manifest: "", manifestRow: "" })}
          />
        )}
        <span class="muted">
          {used.length > 1 && `${count(shown.length)} of `}
          {plural(manifests.length, "manifest")}, {bytes(size)}. A query opens each one whose bars it touches.
        </span>
        <Inline request={overlapping} waiting="Looking for overlaps…" />
        <RangeLegend />
      </div>
      <Ranges
        key={`${address.snapshot} ${spec.specId}`}
        {...{ address, navigate, manifests, spec, chosen }}
        overlapping={overlapping.status === "done" ? overlapping.value : undefined}
      />
    </>
  );
}

/** @param {Pick<ScreenProps, "address" | "navigate"> & { chosen: string, manifests: Manifest[], spec: PartitionSpec, overlapping?: Set<string> }} props */
function Ranges({ address, navigate, manifests, spec, chosen, overlapping }) {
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
    { title: "Size", minor, spare: bars.length > 1, width: 90, kind: "number", cell: ({ length }) => bytes(length) },
    {
      title: "Manifest",
      minor,
      spare: bars.length > 0,
      width: 170,
      grows: bars.length === 0,
      kind: "code",
      cell: ({ path }) => <FileName path={path} />,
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
      choice={{
        value: chosen,
        index: rows.findIndex(({ path }) => path === chosen),
        keyOf: ({ path }) => path,
        // Without a row, only `spec` holds this tab open.
        onChange: (manifestRow) =>
          navigate({ manifestRow, manifest: "", spec: manifestRow ? address.spec : String(spec.specId) }, "replace"),
      }}
    />
  );
}
