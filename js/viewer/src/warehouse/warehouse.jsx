/** @import { Address, Navigate } from "../address.js" */
/** @import { Order } from "./order.js" */
/** @import { Place } from "./place.js" */
/** @import { Entry, Survey } from "./survey.js" */
import { useEffect, useState } from "preact/hooks";
import { linkTo } from "../address.js";
import { bytes, causeFirst, count, plural, time } from "../format.js";
import { Badge } from "../ui/parts.jsx";
import { Empty, Problem } from "../ui/status.jsx";
import { arrange, parseOrder, STATES, stateOf } from "./order.js";

const ROWS_AT_ONCE = 200;
/** In milliseconds. A thousand small tables would otherwise draw the list a thousand times. */
const REDRAW_DELAY = 150;

/** @type {[Order["by"], string][]} */
const COLUMNS = [
  ["name", "Table"],
  ["health", "Health"],
  ["files", "Data files"],
  ["bytes", "Size with deletes"],
  ["committed", "Last commit, UTC"],
];

/**
 * @typedef {object} Props
 * @property {Place} place
 * @property {Survey} survey
 * @property {Address} address
 * @property {Navigate} navigate
 * @property {(() => void) | undefined} onEdit
 */

/**
 * Every table of a catalog or a folder, with its health.
 *
 * @param {Props} props
 */
export function Warehouse({ place, survey, address, navigate, onEdit }) {
  useRedraws(survey);
  useEffect(() => {
    document.title = `${place.title} · iceplan`;
  }, [place.title]);
  const { entries, error } = survey;
  const unfinished = !error && (entries?.some((entry) => stateOf(entry) === "waiting") ?? true);
  return (
    <main>
      <header class="table-header">
        <div class="table-name">
          <h1>Warehouse</h1>
          <span class="muted">{place.title}</span>
        </div>
        <button type="button" onClick={() => survey.restart()}>
          Refresh
        </button>
      </header>
      <div class="screen warehouse" aria-busy={unfinished && !survey.canceled}>
        {error && (
          <Problem error={error}>
            {onEdit && (
              <button type="button" onClick={onEdit}>
                {error.code === "unauthorized" ? "Enter credentials" : "Change the location"}
              </button>
            )}
            <button type="button" onClick={() => survey.restart()}>
              Try again
            </button>
          </Problem>
        )}
        {survey.unlisted.map((failure) => (
          <p key={failure} class="warning" role="status">
            {failure}
          </p>
        ))}
        {entries && (
          <div class="row">
            <input
              type="search"
              aria-label="Search the tables"
              placeholder="Search by name, health or finding"
              value={address.search}
              onInput={({ currentTarget }) => navigate({ search: currentTarget.value }, "replace")}
            />
            <Tally entries={entries} />
          </div>
        )}
        {unfinished && <Progress survey={survey} />}
        {entries && <Tables {...{ entries, place, address, navigate }} />}
      </div>
    </main>
  );
}

/** @param {Survey} survey */
function useRedraws(survey) {
  const [, setDrawn] = useState(0);
  useEffect(() => {
    let timer = 0;
    const redraw = () => {
      timer = 0;
      setDrawn((drawn) => drawn + 1);
    };
    const stop = survey.watch(() => {
      if (!survey.busy || !survey.entries) setDrawn((drawn) => drawn + 1);
      else timer ||= window.setTimeout(redraw, REDRAW_DELAY);
    });
    return () => {
      stop();
      clearTimeout(timer);
    };
  }, [survey]);
}

/** @param {{ survey: Survey }} props */
function Progress({ survey }) {
  const { entries, canceled } = survey;
  const done = entries?.filter((entry) => stateOf(entry) !== "waiting").length;
  const doing = entries ? `Checked ${count(done)} of ${plural(entries.length, "table")}` : "Looking for tables";
  return (
    <div class="row survey-progress" role="status">
      {entries ? <progress value={done} max={entries.length} /> : !canceled && <progress />}
      <span class="muted">{canceled && !entries ? "Canceled" : doing}</span>
      <button type="button" onClick={() => (canceled ? survey.resume() : survey.cancel())}>
        {canceled ? "Continue" : "Cancel"}
      </button>
    </div>
  );
}

/** @param {{ entries: Entry[] }} props */
function Tally({ entries }) {
  const states = entries.map(stateOf);
  return (
    <p class="tally">
      <span class="muted">{plural(entries.length, "table")}</span>
      {STATES.filter((state) => state !== "waiting" && states.includes(state)).map((state) => (
        <Badge key={state} tone={`health-${state}`}>
          {count(states.filter((other) => other === state).length)} {state}
        </Badge>
      ))}
    </p>
  );
}

/** @param {Pick<Props, "place" | "address" | "navigate"> & { entries: Entry[] }} props */
function Tables({ entries, place, address, navigate }) {
  const [most, setMost] = useState(ROWS_AT_ONCE);
  const order = parseOrder(address.order);
  const shown = arrange(entries, address.search, order, place.label);
  if (shown.length === 0) return <Empty>{entries.length > 0 ? "No table matches." : "There are no tables."}</Empty>;
  const ascending = (order.by === "name") !== order.reversed;
  return (
    <>
      <table class="tables" aria-label="Tables">
        <thead>
          <tr>
            {COLUMNS.map(([by, title]) => (
              <th key={by} aria-sort={by === order.by ? (ascending ? "ascending" : "descending") : undefined}>
                <button
                  type="button"
                  onClick={() =>
                    navigate({ order: by === order.by && !order.reversed ? `${by}:reversed` : by }, "replace")
                  }
                >
                  {title}
                </button>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {shown.slice(0, most).map((entry) => (
            <TableRow key={entry.name} entry={entry} place={place} />
          ))}
        </tbody>
      </table>
      {shown.length > most && (
        <button type="button" class="more" onClick={() => setMost(most + ROWS_AT_ONCE)}>
          Show more of the {count(shown.length)}
        </button>
      )}
    </>
  );
}

/** @param {{ entry: Entry, place: Place }} props */
function TableRow({ entry, place }) {
  const { name, checkup, error } = entry;
  const state = stateOf(entry);
  const start = /** @type {Address} */ ({ screen: "overview", ...place.source, table: name });
  return (
    <tr>
      <td>
        <a href={linkTo(start)}>{place.label(name)}</a>
      </td>
      <td>
        <div class="verdict">
          <Badge tone={`health-${state}`}>{state}</Badge>
          <span class="muted">
            {error && <span title={error.message}>{causeFirst(error.message)}</span>}
            {checkup?.findings.map(({ check, evidence }, index) => (
              <span key={index} class="check" title={evidence}>
                {check}
              </span>
            ))}
          </span>
        </div>
        {checkup?.warnings.map((warning) => (
          <p key={warning} class="warning" title={warning}>
            {causeFirst(warning)}
          </p>
        ))}
      </td>
      <td data-unit={checkup?.files === 1 ? "file" : "files"}>{checkup && count(checkup.files)}</td>
      <td>{checkup && bytes(checkup.bytes)}</td>
      <td>{checkup && time(checkup.committed ?? null)}</td>
    </tr>
  );
}
