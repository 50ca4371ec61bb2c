/** @import { ComponentChildren } from "preact" */
/** @import { Failure, Request } from "../client.js" */
import { count } from "../format.js";

/** @type {Record<string, string>} */
const TITLES = {
  corrupt: "The table is damaged",
  denied: "The table points outside its folder",
  "not-found": "Something is missing",
  "out-of-memory": "That needs more memory than the viewer has",
  storage: "The store could not be read",
  unauthorized: "Access was refused",
  unsupported: "That is not supported",
};

/**
 * Shows a request's result, or its progress, or why there is none.
 *
 * @template T
 * @param {{ request: Request<T>, children: (value: T) => ComponentChildren }} props
 */
export function Loaded({ request, children }) {
  const { status, value, error } = request;
  if (error?.code === "invalid-filter") return <FilterError error={error} />;
  if (error) {
    return (
      <Problem error={error}>
        <button type="button" onClick={request.retry}>
          Try again
        </button>
      </Problem>
    );
  }
  if (status === "canceled") {
    return (
      <Empty>
        Canceled.{" "}
        <button type="button" onClick={request.retry}>
          Run again
        </button>
      </Empty>
    );
  }
  return (
    <div class="loaded" aria-busy={status === "running"}>
      {status === "running" && <Working request={request} />}
      {value !== undefined && children(value)}
    </div>
  );
}

/**
 * Like `Loaded`, within a line, for a result that the screen can do without. It never shows an earlier one.
 *
 * @template T
 * @param {{ request: Request<T>, waiting?: string, children?: (value: T) => ComponentChildren }} props
 */
export function Inline({ request: { status, value, error, retry }, waiting = "working…", children }) {
  if (status === "done") return <>{children?.(/** @type {T} */ (value))}</>;
  if (status === "running")
    return (
      <span class="muted" aria-busy="true">
        {waiting}
      </span>
    );
  return (
    <span class="failed" role="alert">
      {error?.message}{" "}
      <button type="button" onClick={retry}>
        Try again
      </button>
    </span>
  );
}

/**
 * The lines after a message's first hold the filter and a caret, which must stay under its character.
 *
 * @param {{ error: Failure }} props
 */
export function FilterError({ error }) {
  const [first, ...excerpt] = error.message.split("\n");
  return (
    <div class="filter-error" role="alert">
      <p>{first}</p>
      {excerpt.length > 0 && <pre>{excerpt.join("\n")}</pre>}
    </div>
  );
}

/** @param {{ request: Request<unknown> }} props */
function Working({ request: { progress, cancel } }) {
  const known = progress && progress.total > 0;
  return (
    <div class="working" role="status">
      {known ? <progress value={progress.done} max={progress.total} /> : <progress />}
      <span>
        {progress?.phase ?? "working"}
        {known && ` ${count(progress.done)} of ${count(progress.total)}`}
      </span>
      <button type="button" onClick={cancel}>
        Cancel
      </button>
    </div>
  );
}

/** @param {{ error: Failure, children?: ComponentChildren }} props */
export function Problem({ error, children }) {
  return (
    <div class="problem" role="alert">
      <h2>{TITLES[error.code] ?? "That did not work"}</h2>
      <p>{error.message}</p>
      {children && <div class="row">{children}</div>}
    </div>
  );
}

/** @param {{ children: ComponentChildren }} props */
export function Empty({ children }) {
  return <p class="empty">{children}</p>;
}
