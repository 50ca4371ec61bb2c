/** @import { Output } from "../client.js" */
/** @import { ScreenProps } from "./index.js" */
import { SIZE_STEPS } from "../analysis/census.js";
import { useRequest } from "../client.js";
import { bytes, compact, count, plural, time } from "../format.js";
import { Card, Facts, Meter, Stat } from "../ui/parts.jsx";
import { Empty, Inline, Loaded } from "../ui/status.jsx";
import { Health } from "./health.jsx";
import { useSpecs } from "./specs.js";

/** @param {ScreenProps} props */
export function Overview(props) {
  const { client, table, snapshot, address } = props;
  const request = useRequest(client, "census", address.snapshot);
  const specs = useSpecs(props);
  const fields = specs.inView.map(
    ({ fields }) => fields.flatMap((f) => (f.transform === "void" ? [] : f.name)).join(", ") || "nothing",
  );
  const properties = Object.entries(table.properties);
  return (
    <>
      <Loaded request={request}>{(totals) => <Totals {...props} {...totals} />}</Loaded>
      <div class="columns">
        <Card title="Table">
          <Facts
            pairs={[
              ["Snapshot", snapshot ? String(snapshot.snapshotId) : "none: the table is empty"],
              ["Committed", snapshot && `${time(snapshot.timestampMs)} UTC, ${snapshot.operation}`],
              ["History", `${plural(table.snapshots.length, "snapshot")}, ${plural(table.refs.length, "ref")}`],
              [
                "Partitioned by",
                address.snapshot ? (
                  <Inline key="specs" request={specs.request}>
                    {() => fields.join("; ")}
                  </Inline>
                ) : (
                  fields[0]
                ),
              ],
              ["Location", table.location],
              ["Metadata file", table.metadataLocation],
              ["UUID", table.uuid],
            ]}
          />
        </Card>
        <Card title="Properties">
          {properties.length > 0 ? <Facts pairs={properties} /> : <Empty>None are set.</Empty>}
        </Card>
      </div>
    </>
  );
}

/** @param {ScreenProps & Output<"census">} props */
function Totals({ census, manifests, deleteManifests, ...props }) {
  const { data, deletes, histogram } = census;
  return (
    <>
      <dl class="stats">
        <Stat label="Rows" value={compact(data.rows)}>
          before deletes
        </Stat>
        <Stat label="Size" value={bytes(data.bytes)}>
          of data files
        </Stat>
        <Stat label="Data files" value={count(data.files)}>
          {data.files > 0 && `${bytes(data.bytes / data.files)} on average`}
        </Stat>
        <Stat label="Delete files" value={count(deletes.files)} />
        <Stat label="Manifests" value={count(manifests)}>
          {deleteManifests > 0 && `${count(manifests - deleteManifests)} of data, ${count(deleteManifests)} of deletes`}
        </Stat>
      </dl>
      <div class="columns lopsided">
        <Health {...props} />
        <Card title="Data files by size">
          <dl class="histogram">
            {histogram.map((files, bar) => (
              <div key={bar}>
                <dt>{sizeRange(SIZE_STEPS[bar - 1], SIZE_STEPS[bar])}</dt>
                <dd>
                  <Meter share={files / Math.max(...histogram)} /> <span>{count(files)}</span>
                </dd>
              </div>
            ))}
          </dl>
        </Card>
      </div>
    </>
  );
}

/**
 * @param {number | undefined} from
 * @param {number | undefined} to
 */
function sizeRange(from, to) {
  if (!from) return `under ${bytes(to)}`;
  return to ? `${Number.parseFloat(bytes(from))} to ${bytes(to)}` : `from ${bytes(from)}`;
}
