/** @import { Stage } from "iceplan" */
/** @import { Output } from "../client.js" */
/** @import { ScreenProps } from "./index.js" */
import { linkTo, SAMPLE_FILTERS } from "../address.js";
import { useRequest } from "../client.js";
import { bytes, count, percent } from "../format.js";
import { FilterBox, filterError } from "../ui/filter-box.jsx";
import { Card, Meter } from "../ui/parts.jsx";
import { Loaded } from "../ui/status.jsx";
import { QueryLists } from "./query-lists.jsx";

const STAGES = {
  snapshot: "In the snapshot",
  manifests: "After manifest ranges",
  partitions: "After partition values",
  metrics: "After column statistics",
};
const MOST_COLUMN_CHIPS = 16;

/** @param {ScreenProps} props */
export function Query(props) {
  const { client, address, navigate } = props;
  const request = useRequest(client, "explain", { snapshot: address.snapshot, filter: address.filter });
  const error = filterError(request);
  return (
    <>
      <FilterBox {...{ address, navigate, error }} />
      <Suggestions {...props} />
      {!error && (
        <Loaded request={request}>
          {(result) => (
            <>
              <div class="columns lopsided">
                <Funnel {...result} />
                <Notes notes={result.notes} rewriteLink={linkTo({ ...address, screen: "rewrite" })} />
              </div>
              <QueryLists {...props} question={result.question} skipsOmitted={result.skipsOmitted} />
            </>
          )}
        </Loaded>
      )}
    </>
  );
}

/**
 * Filters to try on the sample, and the columns of any other table.
 *
 * @param {ScreenProps} props
 */
function Suggestions({ address, navigate, schema }) {
  if (address.table) {
    const columns = schema.fields.slice(0, MOST_COLUMN_CHIPS);
    return (
      <p class="chips">
        <span class="muted">Columns</span>
        {columns.map(({ id, name, type }) => (
          <code key={id}>
            {name} <span class="muted">{type}</span>
          </code>
        ))}
        {columns.length < schema.fields.length && <a href={linkTo({ ...address, screen: "schema" })}>and more</a>}
      </p>
    );
  }
  return (
    <p class="chips">
      <span class="muted">Try</span>
      {SAMPLE_FILTERS.filter((filter) => filter !== address.filter).map((filter) => (
        <button key={filter} type="button" onClick={() => navigate({ filter })}>
          {filter}
        </button>
      ))}
    </p>
  );
}

/** @param {Output<"explain">} props */
function Funnel({ stages, duration }) {
  const [all, left] = [stages[0], stages.at(-1)];
  if (!all || !left) return null;
  const share = all.bytes ? `, ${percent(left.bytes ?? 0, all.bytes)} of the table` : "";
  return (
    <Card title={`Reads ${bytes(left.bytes)}${share}`} aside={`planned in ${count(Math.round(duration))} ms`}>
      <table class="funnel" aria-label="What is left after each round of pruning">
        <thead>
          <tr>
            <td />
            <th>Manifests</th>
            <th>Files</th>
            <th>Bytes</th>
          </tr>
        </thead>
        <tbody>
          {stages.map((stage) => (
            <tr key={stage.name}>
              <th scope="row">{STAGES[stage.name]}</th>
              <Amount stage={stage} all={all} measure="manifests" />
              <Amount stage={stage} all={all} measure="files" />
              <Amount stage={stage} all={all} measure="bytes" />
            </tr>
          ))}
        </tbody>
      </table>
    </Card>
  );
}

/** @param {{ stage: Stage, all: Stage, measure: "manifests" | "files" | "bytes" }} props */
function Amount({ stage, all, measure }) {
  return (
    <td>
      {(measure === "bytes" ? bytes : count)(stage[measure])}
      <Meter share={(stage[measure] ?? 0) / (all[measure] || Infinity)} />
    </td>
  );
}

/** @param {Pick<Output<"explain">, "notes"> & { rewriteLink: string }} props */
function Notes({ notes, rewriteLink }) {
  return (
    <Card title="Why not less">
      {notes.length === 0 && <p class="muted">Nothing in the table's layout held pruning back.</p>}
      <ul class="notes">
        {notes.map(({ kind, message }) => (
          <li key={message}>
            {message}. {kind === "overlapping-manifests" && <a href={rewriteLink}>Preview a rewrite</a>}
          </li>
        ))}
      </ul>
    </Card>
  );
}
