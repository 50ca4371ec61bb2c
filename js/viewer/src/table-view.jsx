/** @import { Address, Navigate } from "./address.js" */
/** @import { Failure } from "./client.js" */
/** @import { ScreenProps } from "./screens/index.js" */
/** @import { Access } from "./worker/connect.js" */
import { useEffect, useMemo, useState } from "preact/hooks";
import { sourceOf } from "./address.js";
import { Client, useRequest } from "./client.js";
import { time } from "./format.js";
import { screenOf } from "./screens/index.js";
import { Badge } from "./ui/parts.jsx";
import { Loaded, Problem } from "./ui/status.jsx";

const MOST_WARNINGS = 5;

/**
 * @typedef {object} Props
 * @property {Address} address
 * @property {Navigate} navigate
 * @property {Access} access
 * @property {(access: Access) => void} onReopen
 * @property {() => void} onEdit
 */

/**
 * One table, in a worker that lasts as long as this does.
 *
 * @param {Props} props
 */
export function TableView({ address, navigate, access, onReopen, onEdit }) {
  const [warnings, setWarnings] = useState(/** @type {string[]} */ ([]));
  const client = useMemo(
    () => new Client((warning) => setWarnings((seen) => [...new Set([...seen, warning])].slice(0, MOST_WARNINGS))),
    [],
  );
  useEffect(() => () => client.close(), [client]);
  const request = useRequest(client, "open", { source: sourceOf(address), access }, "once");
  const table = request.value;
  useEffect(() => {
    document.title = table ? `${table.name} · iceplan` : "iceplan";
  }, [table]);

  return (
    <main>
      <header class="table-header">
        <div class="table-name">
          <h1>{table?.name ?? (address.table || "events")}</h1>
          {table && <Badge>v{table.formatVersion}</Badge>}
          {table && <span class="muted">{address.table ? table.metadataLocation : "the bundled sample"}</span>}
        </div>
        {table && <SnapshotPicker {...{ table, address, navigate }} />}
        {table && !/^(folder|sample):/.test(table.metadataLocation) && (
          <button type="button" onClick={() => onReopen(access)}>
            Refresh
          </button>
        )}
      </header>
      <div class="screen">
        {warnings.map((warning) => (
          <p key={warning} class="warning" role="status">
            {warning}
          </p>
        ))}
        {request.error ? (
          <CannotOpen error={request.error} {...{ access, onReopen, onEdit }} />
        ) : (
          <Loaded request={request}>{(table) => <Screen {...{ client, table, address, navigate }} />}</Loaded>
        )}
      </div>
    </main>
  );
}

/** @param {Omit<ScreenProps, "snapshot" | "schema">} props */
function Screen(props) {
  const { table, address, navigate } = props;
  const snapshot = address.snapshot
    ? table.snapshots.find(({ snapshotId }) => String(snapshotId) === address.snapshot)
    : table.currentSnapshot;
  if (snapshot === undefined) {
    const message = `${table.name} has no snapshot ${address.snapshot}. It may have expired.`;
    return (
      <Problem error={{ code: "not-found", message, details: {} }}>
        <button type="button" onClick={() => navigate({ snapshot: "" })}>
          Show the current snapshot
        </button>
      </Problem>
    );
  }
  const past = address.snapshot ? table.schemas.find(({ schemaId }) => schemaId === snapshot?.schemaId) : undefined;
  const { Component } = screenOf(address);
  return <Component {...props} snapshot={snapshot} schema={past ?? table.schema} />;
}

/** @param {Pick<ScreenProps, "table" | "address" | "navigate">} props */
function SnapshotPicker({ table, address, navigate }) {
  const refs = table.refs.filter(({ name }) => name !== "main");
  const chosen = table.snapshots.find(({ snapshotId }) => String(snapshotId) === address.snapshot);
  const named = refs.some(({ snapshotId }) => snapshotId === chosen?.snapshotId);
  return (
    <label class="snapshot-picker" data-traveling={Boolean(address.snapshot)}>
      <span class="muted">Snapshot</span>
      <select value={address.snapshot} onChange={(event) => navigate({ snapshot: event.currentTarget.value })}>
        <option value="">main (current)</option>
        {refs.map(({ name, type, snapshotId }) => (
          <option key={name} value={String(snapshotId)}>
            {name} ({type})
          </option>
        ))}
        {chosen && !named && <option value={address.snapshot}>{time(chosen.timestampMs)}</option>}
      </select>
    </label>
  );
}

/** @param {Pick<Props, "access" | "onReopen" | "onEdit"> & { error: Failure }} props */
function CannotOpen({ error, access, onReopen, onEdit }) {
  // A redirect leads elsewhere for every file of the table, so one folder would not be enough.
  const host = error.code === "denied" && /^https?:\/\/[^/]+/.exec(error.details.path ?? "")?.[0];
  return (
    <Problem error={error}>
      {host && (
        <button type="button" onClick={() => onReopen({ ...access, allow: [...(access.allow ?? []), host] })}>
          Allow {host}
        </button>
      )}
      <button type="button" onClick={onEdit}>
        {error.code === "unauthorized" ? "Enter credentials" : "Change the location"}
      </button>
      <button type="button" onClick={() => onReopen(access)}>
        Try again
      </button>
    </Problem>
  );
}
