/** @import { Client, Failure } from "../client.js" */
/** @import { Question, Rows } from "../worker/lists.js" */
/** @import { GridProps } from "./grid.jsx" */
import { useEffect, useRef, useState } from "preact/hooks";
import { useRequest } from "../client.js";
import { Grid } from "./grid.jsx";
import { Empty, Loaded, Problem } from "./status.jsx";

const PAGE_SIZE = 200;
const MOST_PAGES = 20;

/**
 * @template {keyof Rows} Kind
 * @typedef {Pick<GridProps<Rows[Kind]>, "label" | "columns" | "details"> & {
 *   client: Client, list: Question & { kind: Kind }, empty: string }} Props
 */

/**
 * A grid over a list that the worker holds.
 *
 * @template {keyof Rows} Kind
 * @param {Props<Kind>} props
 */
export function WorkerGrid(props) {
  // Nothing of one list, not even its length, may be shown for the next.
  return <Counted key={JSON.stringify(props.list)} {...props} />;
}

/**
 * @template {keyof Rows} Kind
 * @param {Props<Kind>} props
 */
function Counted(props) {
  const request = useRequest(props.client, "length", props.list);
  return (
    <Loaded request={request}>
      {(length) => (length === 0 ? <Empty>{props.empty}</Empty> : <Paged {...props} length={length} />)}
    </Loaded>
  );
}

/**
 * @template {keyof Rows} Kind
 * @param {Props<Kind> & { length: number }} props
 */
function Paged({ client, list, label, columns, details, length }) {
  const [pages, setPages] = useState(/** @type {Map<number, Rows[Kind][]>} */ (new Map()));
  const [error, setError] = useState(/** @type {Failure | undefined} */ (undefined));
  /** The function that cancels each page on its way. */
  const pending = useRef(/** @type {Map<number, () => void>} */ (new Map())).current;

  /** @param {(page: number) => boolean} unwanted */
  const cancel = (unwanted) => {
    for (const [page, stop] of pending) if (unwanted(page) && pending.delete(page)) stop();
  };
  useEffect(() => () => cancel(() => true), []);

  /** @param {number} page */
  const load = (page) => {
    const range = { start: page * PAGE_SIZE, end: (page + 1) * PAGE_SIZE };
    const stop = client.request("rows", { ...list, ...range }, (reply) => {
      if (reply.progress) return;
      pending.delete(page);
      if (reply.error) return setError(reply.error);
      const rows = /** @type {Rows[Kind][]} */ (reply.value);
      setPages((pages) => new Map([...pages].slice(1 - MOST_PAGES)).set(page, rows));
    });
    pending.set(page, stop);
  };

  /** @type {(start: number, end: number) => void} */
  const onShow = (start, end) => {
    const [first, last] = [Math.floor(start / PAGE_SIZE), Math.floor((end - 1) / PAGE_SIZE)];
    cancel((page) => page < first || page > last);
    for (let page = first; page <= last; page++) if (!pages.has(page) && !pending.has(page)) load(page);
  };

  if (error) return <Problem error={error} />;
  const rowAt = (/** @type {number} */ index) => pages.get(Math.floor(index / PAGE_SIZE))?.[index % PAGE_SIZE];
  return <Grid {...{ label, columns, details, length, rowAt, onShow }} />;
}
