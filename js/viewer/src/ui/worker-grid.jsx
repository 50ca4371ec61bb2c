/** @import { ComponentChildren } from "preact" */
/** @import { Client, Output } from "../client.js" */
/** @import { ListName, Rows } from "../worker/lists.js" */
/** @import { GridProps } from "./grid.jsx" */
import { useState } from "preact/hooks";
import { useRequest } from "../client.js";
import { count } from "../format.js";
import { rowKey } from "../row-key.js";
import { Grid } from "./grid.jsx";
import { Empty, Loaded } from "./status.jsx";

const PAGE_SIZE = 100;

/**
 * @template {keyof Rows} Kind
 * @typedef {Pick<GridProps<Rows[Kind]>, "label" | "columns" | "details" | "sorting"> & {
 *   client: Client, list: ListName & { kind: Kind }, empty: string,
 *   chosen: { value: string, onChange: (key: string) => void },
 *   footer?: (summary: Output<"summary">) => ComponentChildren }} Props
 */

/**
 * A grid over a list that the worker holds.
 *
 * @template {keyof Rows} Kind
 * @param {Props<Kind>} props
 */
export function WorkerGrid(props) {
  const [attempt, setAttempt] = useState(0);
  // Nothing of one list, not even its length, may be shown for the next.
  return <Summed key={`${attempt} ${JSON.stringify(props.list)}`} {...props} onRetry={() => setAttempt(attempt + 1)} />;
}

/**
 * @template {keyof Rows} Kind
 * @param {Props<Kind> & { onRetry: () => void }} props
 */
function Summed(props) {
  const request = useRequest(props.client, "summary", props.list);
  return (
    <Loaded request={request}>
      {(summary) => (
        <>
          {summary.unreadable?.map((message) => (
            <p key={message} class="warning row" role="alert">
              The files of one manifest are missing here: {message}
              <button type="button" onClick={props.onRetry}>
                Try again
              </button>
            </p>
          ))}
          {summary.cut && (
            <p class="warning">The viewer holds no more rows, so this list of {count(summary.length)} is cut short.</p>
          )}
          {summary.length === 0 ? <Empty>{props.empty}</Empty> : <Paged {...props} length={summary.length} />}
          {summary.length > 0 && props.footer?.(summary)}
        </>
      )}
    </Loaded>
  );
}

/**
 * Holds the pages in view and their neighbours, and no others.
 *
 * @template {keyof Rows} Kind
 * @param {Props<Kind> & { length: number }} props
 */
function Paged({ client, list, label, columns, details, sorting, length, chosen }) {
  const [range, setRange] = useState({ start: 0, end: 2 * PAGE_SIZE });
  const request = useRequest(client, "rows", { list, ...range });
  const found = useRequest(client, "indexOf", { list, key: chosen.value });
  const choice = {
    ...chosen,
    index: found.status === "done" ? found.value : undefined,
    keyOf: (/** @type {Rows[Kind]} */ row) => rowKey(list.kind, row),
  };
  /** @type {(start: number, end: number) => void} */
  const onShow = (start, end) =>
    setRange({
      start: Math.max(0, Math.floor(start / PAGE_SIZE) - 1) * PAGE_SIZE,
      end: (Math.ceil(end / PAGE_SIZE) + 1) * PAGE_SIZE,
    });
  return (
    <Loaded request={request}>
      {({ start, rows }) => (
        <Grid
          {...{ label, columns, details, sorting, length, onShow, choice }}
          rowAt={(index) => /** @type {Rows[Kind] | undefined} */ (rows[index - start])}
        />
      )}
    </Loaded>
  );
}
