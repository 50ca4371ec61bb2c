/** @import { Failure } from "../client.js" */
/** @import { ScreenProps } from "../screens/index.js" */
import { FilterError } from "./status.jsx";
import { TextBox } from "./text-box.jsx";

/**
 * The filter that the query and the rewrite share.
 *
 * @param {Pick<ScreenProps, "address" | "navigate"> & { error?: Failure }} props
 */
export function FilterBox({ address, navigate, error }) {
  return (
    <div class="filter">
      <div class="filter-input">
        <span aria-hidden="true">WHERE</span>
        <TextBox
          {...{ address, navigate }}
          name="filter"
          label="Filter"
          placeholder="a filter, such as id > 100 AND name LIKE 'a%'"
          invalid={Boolean(error)}
        />
      </div>
      {error && <FilterError error={error} />}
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
