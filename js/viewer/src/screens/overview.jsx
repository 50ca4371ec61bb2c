/** @import { Address } from "../address.js" */
/** @import { Output } from "../client.js" */
/** @import { ScreenProps } from "./index.js" */
import { linkTo } from "../address.js";
import { SIZE_STEPS } from "../analysis/census.js";
import { useRequest } from "../client.js";
import { bytes, compact, count, plural, time } from "../format.js";
import { Card, Facts, Meter, Stat } from "../ui/parts.jsx";
import { Empty, Loaded } from "../ui/status.jsx";

/** @param {ScreenProps} props */
export function Overview({ client, table, snapshot, address }) {
  const request = useRequest(client, "health", { snapshot: address.snapshot });
  const properties = Object.entries(table.properties);
  return (
    <>
      <Loaded request={request}>{(health) => <Health {...health} address={address} />}</Loaded>
      <div class="columns">
        <Card title="Table">
          <Facts
            pairs={[
              ["Snapshot", snapshot ? String(snapshot.snapshotId) : "none: the table is empty"],
              ["Committed", snapshot && `${time(snapshot.timestampMs)} UTC, ${snapshot.operation}`],
              ["History", `${plural(table.snapshots.length, "snapshot")}, ${plural(table.refs.length, "ref")}`],
              ["Partitioned by", table.spec.fields.map(({ name }) => name).join(", ") || "nothing"],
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

/** @param {Output<"health"> & { address: Address }} props */
function Health({ census, manifests, findings, address }) {
  const { data, positionDeletes, equalityDeletes, histogram } = census;
  const problems = findings.filter(({ healthy }) => !healthy).length;
  return (
    <>
      <dl class="stats">
        <Stat label="Rows" value={compact(data.rows)}>
          before deletes
        </Stat>
        <Stat label="Size" value={bytes(data.bytes)} />
        <Stat label="Data files" value={count(data.files)}>
          {data.files > 0 && `${bytes(data.bytes / data.files)} on average`}
        </Stat>
        <Stat label="Delete files" value={count(positionDeletes.files + equalityDeletes.files)} />
        <Stat label="Manifests" value={count(manifests)} />
      </dl>
      <div class="columns">
        <Card title="Health" aside={problems > 0 ? `${plural(problems, "thing")} to look at` : "nothing to fix"}>
          <ul class="findings">
            {findings.map(({ healthy, title, detail, screen }) => (
              <li key={title} data-healthy={healthy}>
                <span role="img" aria-label={healthy ? "Fine" : "Problem"}>
                  {healthy ? "✓" : "!"}
                </span>
                <div>
                  <a href={linkTo({ ...address, screen })}>{title}</a>
                  <p class="muted">{detail}</p>
                </div>
              </li>
            ))}
          </ul>
        </Card>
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
