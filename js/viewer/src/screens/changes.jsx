/** @import { Row } from "iceplan" */
/** @import { Output } from "../client.js" */
/** @import { ScreenProps } from "./index.js" */
import { refName } from "../choice.js";
import { useRequest } from "../client.js";
import { bytes, compact, count, time } from "../format.js";
import { Card, Stat } from "../ui/parts.jsx";
import { Empty, Loaded } from "../ui/status.jsx";
import { ChangeLists, Moved } from "./change-lists.jsx";
import { Evolution } from "./evolution.jsx";

/** Older ones are reached from the timeline. */
const MOST_OPTIONS = 500;
const MEASURES = {
  data_files: "Data files",
  records: "Rows",
  size_in_bytes: "Size",
  delete_files: "Delete files",
  deletes: "Deletes",
};

/** @param {ScreenProps} props */
export function Changes(props) {
  const { table, address, navigate } = props;
  if (table.snapshots.length === 0) return <Empty>The table has no snapshots.</Empty>;
  const to = address.to || (refName(address.snapshot) ?? address.snapshot);
  return (
    <>
      <div class="row">
        <End {...props} name="from" label="From" blank="the commit before" />
        <End {...props} name="to" label="To" blank="the snapshot in view" />
        {address.from && (
          <button type="button" onClick={() => navigate({ from: to || "main", to: address.from })}>
            Swap
          </button>
        )}
      </div>
      {to || table.currentSnapshot ? <Diff {...props} to={to} /> : <Empty>The branch main has no snapshot.</Empty>}
    </>
  );
}

/** @param {ScreenProps & { name: "from" | "to", label: string, blank: string }} props */
function End({ table, address, navigate, name, label, blank }) {
  const recent = table.snapshots.filter(
    (s, i) => i >= table.snapshots.length - MOST_OPTIONS || String(s.snapshotId) === address[name],
  );
  const options = new Map([
    ["", blank],
    ...table.refs.map((ref) => /** @type {const} */ ([ref.name, `${ref.name} (${ref.type})`])),
    ...recent
      .toReversed()
      .map(
        (s) => /** @type {const} */ ([String(s.snapshotId), `${time(s.timestampMs)} ${s.operation}, ${s.snapshotId}`]),
      ),
  ]);
  if (!options.has(address[name])) options.set(address[name], address[name]);
  return (
    <label>
      <span class="muted">{label}</span>
      <select
        aria-label={label}
        value={address[name]}
        onChange={(event) => navigate({ [name]: event.currentTarget.value })}
      >
        {[...options].map(([value, text]) => (
          <option key={value} value={value}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}

/** @param {ScreenProps & { to: string }} props */
function Diff({ to, ...props }) {
  const request = useRequest(props.client, "diff", { from: props.address.from, to });
  return <Loaded request={request}>{(diff) => <Result {...props} {...diff} />}</Loaded>;
}

/** @param {ScreenProps & Output<"diff">} props */
function Result({ ends, rows, ...props }) {
  /** @param {string} kind */
  const rowOf = (kind) => rows.find((row) => row.kind === kind) ?? {};
  const total = rowOf("total");
  const compaction = /** @type {Row} */ (total.compaction ?? {});
  const evolution = rows.filter(({ kind }) => kind === "schema" || kind === "spec");
  return (
    <>
      <p class="muted">
        From {describeEnd(rowOf("from"))} to {describeEnd(rowOf("to"))}.
      </p>
      <dl class="stats">
        {Object.entries(MEASURES).map(([measure, label]) => {
          const format = measure === "size_in_bytes" ? bytes : brief;
          const [added, removed] = [compaction[`added_${measure}`], compaction[`removed_${measure}`]];
          return (
            <Stat
              key={measure}
              label={label}
              value={<Moved row={total} measure={measure} format={format} none="no change" />}
            >
              {Boolean(added || removed) && `compaction: +${format(added)} −${format(removed)}`}
            </Stat>
          );
        })}
      </dl>
      {evolution.length > 0 && (
        <Card title="Schema and specs">
          <Evolution rows={evolution} />
        </Card>
      )}
      <ChangeLists {...props} ends={ends} />
    </>
  );
}

/** @type {typeof count} */
const brief = (n) => (Number(n) < 1e6 ? count(n) : compact(Number(n)));

/** @param {Row} end */
function describeEnd({ snapshot_id: id, committed_at: at }) {
  if (id === null) return "the empty table";
  return `snapshot ${id} (${at ? `${time(String(at))} UTC` : "expired"})`;
}
