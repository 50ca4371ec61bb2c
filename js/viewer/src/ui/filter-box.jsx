/** @import { Failure } from "../client.js" */
/** @import { ScreenProps } from "../screens/index.js" */
import { useEffect, useRef, useState } from "preact/hooks";

const TYPING_PAUSE = 350;

/**
 * The filter that the query and the rewrite share. It applies when typing pauses, or on Enter.
 *
 * @param {Pick<ScreenProps, "address" | "navigate"> & { error?: Failure }} props
 */
export function FilterBox({ address: { filter }, navigate, error }) {
  const [draft, setDraft] = useState(filter);
  const timer = useRef(0);
  useEffect(() => {
    if (!timer.current) setDraft(filter);
  }, [filter]);
  useEffect(() => () => clearTimeout(timer.current), []);

  /** @param {string} text */
  const apply = (text) => {
    clearTimeout(timer.current);
    timer.current = 0;
    navigate({ filter: text }, "replace");
  };
  /** @param {string} text */
  const type = (text) => {
    setDraft(text);
    clearTimeout(timer.current);
    timer.current = setTimeout(() => apply(text), TYPING_PAUSE);
  };

  return (
    <div class="filter">
      <label class="filter-input">
        <span aria-hidden="true">WHERE</span>
        <input
          aria-label="Filter"
          aria-invalid={Boolean(error)}
          placeholder="a filter, such as id > 100 AND name LIKE 'a%'"
          value={draft}
          spellcheck={false}
          autocomplete="off"
          autocapitalize="off"
          onInput={(event) => type(event.currentTarget.value)}
          onKeyDown={(event) => event.key === "Enter" && apply(event.currentTarget.value)}
        />
      </label>
      {error && (
        <p class="filter-error" role="alert">
          {error.message}
        </p>
      )}
    </div>
  );
}

/**
 * Returns a request's error if it is the filter's fault.
 *
 * @param {{ error?: Failure }} request
 */
export function filterError({ error }) {
  return error?.code === "invalid-filter" ? error : undefined;
}
