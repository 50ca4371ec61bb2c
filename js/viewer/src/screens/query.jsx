/** @import { Note, Stage } from "iceplan" */
/** @import { Output } from "../client.js" */
/** @import { ScreenProps } from "./index.js" */
import { linkTo, linkToRewrite, SAMPLE_FILTERS } from "../address.js";
import { flatten } from "../analysis/columns.js";
import { useRequest } from "../client.js";
import { bytes, count, percent, plural } from "../format.js";
import { FilterBox, filterError } from "../ui/filter-box.jsx";
import { Card, Facts, Meter } from "../ui/parts.jsx";
import { Inline, Loaded } from "../ui/status.jsx";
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
  const request = useRequest(client, "funnel", { snapshot: address.snapshot, filter: address.filter });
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
                <Funnel {...result} client={client} />
                <Notes {...props} notes={result.notes} />
              </div>
              <QueryLists {...props} question={result.question} />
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

/** @param {Output<"funnel"> & Pick<ScreenProps, "client">} props */
function Funnel({ client, question, readAs, stages, deleteManifests, duration }) {
  const matching = useRequest(client, "matchingRows", question);
  const [all, left] = [stages[0], stages.at(-1)];
  if (!all || !left) return null;
  const opened = stages[1]?.manifests ?? 0;
  const share = all.bytes ? `, ${percent(left.bytes ?? 0, all.bytes)} of the table` : "";
  return (
    <Card title={`Reads ${bytes(left.bytes)}${share}`} aside={`planned in ${count(Math.round(duration))} ms`}>
      <table class="funnel" aria-label="What is left after each round of pruning">
        <thead>
          <tr>
            <td />
            <th>Data manifests</th>
            <th>Files</th>
            <th>Data size</th>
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
      <Facts
        pairs={[
          ["Filter, as read", question.filter?.trim() && readAs],
          [
            "Matching rows",
            <Inline key="rows" request={matching} waiting="counting…">
              {describeCount}
            </Inline>,
          ],
          [
            "Manifests opened",
            deleteManifests.all > 0 &&
              `${count(opened + deleteManifests.opened)} of ${count(all.manifests + deleteManifests.all)}, ` +
                `with ${count(deleteManifests.opened)} of ${plural(deleteManifests.all, "delete manifest")}`,
          ],
        ]}
      />
    </Card>
  );
}

/** @param {Output<"matchingRows">} answer */
function describeCount(answer) {
  if (!answer || answer.exact) return `exactly ${count(answer?.lower ?? 0)}`;
  const range =
    answer.upper === null ? `at least ${count(answer.lower)}` : `${count(answer.lower)} to ${count(answer.upper)}`;
  return `${range}; reading ${plural(answer.filesToRead, "file")} would tell`;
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

/** @param {ScreenProps & { notes: Note[] }} props */
function Notes({ notes, table, schema, address }) {
  /** @param {string} column A rewrite sorts by a partition field, and the note names its source. */
  const rewriteLink = (column) => {
    const source = flatten(schema.fields).find(({ path }) => path === column);
    for (const spec of [table.spec, ...table.specs.toReversed()]) {
      const field = spec.fields.find(({ sourceId, transform }) => sourceId === source?.id && transform !== "void");
      if (field) return linkToRewrite(address, spec.specId, [field.name]);
    }
    return linkTo({ ...address, screen: "rewrite" });
  };
  return (
    <Card title="Why not less">
      {notes.length === 0 && <p class="muted">Nothing in the table's layout held pruning back.</p>}
      <ul class="notes">
        {notes.map(({ kind, column, message }) => (
          <li key={message}>
            {message}. {kind === "overlapping-manifests" && <a href={rewriteLink(column)}>Preview a rewrite</a>}
          </li>
        ))}
      </ul>
    </Card>
  );
}
