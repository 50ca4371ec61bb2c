/** @import { ComponentChildren } from "preact" */
import { useEffect, useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { useWindow } from "./window.js";

const ROW_HEIGHT = 32;
/** As in tables.css. */
const LINE_HEIGHT = 16;
const ROW_PADDING = 12;
/** In milliseconds. Browsers limit how often the address may change, and a held key would pass that. */
const HELD_KEY_DELAY = 200;
const PHONE = "(max-width: 600px)";

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {ComponentChildren} [heading] Drawn in place of the title.
 * @property {number} width In pixels. A column that grows has at least this.
 * @property {boolean} [grows]
 * @property {boolean} [minor] Left out on a phone, so that the others fit.
 * @property {boolean} [wraps] Takes several lines on a phone.
 * @property {number} [lines] How many it takes then. Default: 3.
 * @property {boolean} [spare] Left out beside the details, so that the others stay in view.
 * @property {Partial<Column<Row>>} [onPhone] What differs on a phone.
 * @property {string} [sortKey]
 * @property {"number" | "code" | "chart"} [kind]
 * @property {(row: Row, index: number) => ComponentChildren} cell
 */

/** @typedef {{ order: string, onChange: (order: string) => void }} Sorting The order is a key, or `KEY:desc`. */

/**
 * The chosen row, as the address keeps it.
 *
 * @template Row
 * @typedef {object} Choice
 * @property {string} value Its key, or empty for none.
 * @property {number | undefined} index Where that key is: -1 for nowhere, and undefined until it is known.
 * @property {(row: Row, index: number) => string} keyOf
 * @property {(key: string) => void} onChange
 */

/**
 * @template Row
 * @typedef {object} GridProps
 * @property {string} label
 * @property {Column<Row>[]} columns
 * @property {number} length
 * @property {(index: number) => Row | undefined} rowAt Undefined for a row that is on its way.
 * @property {(start: number, end: number) => void} [onShow]
 * @property {(row: Row) => ComponentChildren} [details] Shown for the chosen row.
 * @property {Choice<Row>} [choice]
 * @property {Sorting} [sorting]
 */

/**
 * A table that draws only the rows in view. A click or the arrow keys choose a row.
 *
 * @template Row
 * @param {GridProps<Row>} props
 */
export function Grid({ label, columns: all, length, rowAt, onShow, details, choice, sorting }) {
  const phone = usePhone();
  const fitting = phone ? all.filter(({ minor }) => !minor).map((column) => ({ ...column, ...column.onPhone })) : all;
  const lines = Math.max(1, ...fitting.map(({ wraps, lines = 3 }) => (phone && wraps ? lines : 1)));
  const rowHeight = Math.max(ROW_HEIGHT, lines * LINE_HEIGHT + ROW_PADDING);
  const id = useId();
  const { scroller, start, end, above, below, reveal, first, pageSize } = useWindow(length, rowHeight);
  const [chosen, setChosen] = useChosen(choice, rowAt, reveal);
  useEffect(() => onShow?.(start, end), [start, end]);

  /** @param {KeyboardEvent} event */
  const onKeyDown = (event) => {
    if (event.key === "Escape") return setChosen(-1);
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: pageSize, PageUp: -pageSize, End: length, Home: -length }[
      event.key
    ];
    if (!step) return;
    event.preventDefault();
    // After scrolling away from the chosen row, a step starts from what is in view.
    const inView = chosen >= first - 1 && chosen <= first + pageSize + 2;
    const from = inView ? chosen : first - Math.sign(step);
    const next = Math.max(0, Math.min(length - 1, from + step));
    setChosen(next, event.repeat);
    reveal(next);
  };

  // The details stay when their row is scrolled out of the pages that are held.
  const held = useRef({ index: -1, row: /** @type {Row | undefined} */ (undefined) });
  const fresh = chosen >= 0 && chosen < length ? rowAt(chosen) : undefined;
  if (fresh || held.current.index !== chosen || !onShow) held.current = { index: chosen, row: fresh };
  const chosenRow = held.current.row;
  const columns = fitting.filter(({ spare }) => !(spare && details && chosenRow && !phone));
  const indexes = Array.from({ length: end - start }, (_, i) => start + i);
  return (
    <div class="grid-with-details">
      <div class="grid" ref={scroller} style={{ "--rows": length, "--lines": lines, "--row": `${rowHeight}px` }}>
        <table
          // biome-ignore lint/a11y/noNoninteractiveElementToInteractiveRole: ARIA defines grid for tables.
          role="grid"
          tabIndex={0}
          aria-label={label}
          aria-rowcount={length + 1}
          aria-activedescendant={chosen >= start && chosen < end ? `${id}-${chosen}` : undefined}
          style={phone ? undefined : { minWidth: `${columns.reduce((sum, { width }) => sum + width, 0)}px` }}
          onKeyDown={onKeyDown}
        >
          <thead>
            <tr aria-rowindex={1}>
              {columns.map(({ title, heading, width, grows, wraps, kind, sortKey }) => (
                <th
                  key={title}
                  data-kind={kind}
                  aria-sort={directionOf(sorting, sortKey)}
                  style={(grows ?? (phone && wraps)) ? undefined : { width: `${width}px` }}
                >
                  {sorting && sortKey ? (
                    <SortButton {...{ title, sortKey, sorting }} largestFirst={kind === "number"} />
                  ) : (
                    (heading ?? title)
                  )}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            <tr class="spacer" style={{ height: `${above}px` }} />
            {indexes.map((index) => (
              <tr
                key={index}
                id={`${id}-${index}`}
                aria-rowindex={index + 2}
                aria-selected={index === chosen}
                onClick={() => setChosen(index)}
              >
                <Cells columns={columns} row={rowAt(index)} index={index} />
              </tr>
            ))}
            <tr class="spacer" style={{ height: `${below}px` }} />
          </tbody>
        </table>
      </div>
      {details && chosenRow && (
        <aside class="details" aria-label="Details">
          <button type="button" class="close" aria-label="Close the details" onClick={() => setChosen(-1)}>
            ×
          </button>
          {details(chosenRow)}
        </aside>
      )}
    </div>
  );
}

/**
 * Keeps the chosen index and the address in step. A row that is on its way has no key until it arrives.
 *
 * @template Row
 * @param {Choice<Row> | undefined} choice
 * @param {GridProps<Row>["rowAt"]} rowAt
 * @param {(index: number) => void} reveal
 * @returns {[number, (index: number, held?: boolean) => void]}
 */
function useChosen(choice, rowAt, reveal) {
  const [chosen, setChosen] = useState({ index: -1, byUser: false, held: false });
  const agreed = useRef("");
  useLayoutEffect(() => {
    if (choice?.index === undefined || choice.value === agreed.current) return;
    agreed.current = choice.value;
    setChosen({ index: choice.index, byUser: false, held: false });
    if (choice.index >= 0) reveal(choice.index);
  }, [choice?.value, choice?.index]);

  const row = chosen.index < 0 ? undefined : rowAt(chosen.index);
  const key = chosen.index < 0 ? "" : row && choice?.keyOf(row, chosen.index);
  useLayoutEffect(() => {
    if (!choice || !chosen.byUser || typeof key !== "string" || key === agreed.current) return;
    const report = () => {
      agreed.current = key;
      choice.onChange(key);
    };
    if (!chosen.held) return report();
    const timer = setTimeout(report, HELD_KEY_DELAY);
    return () => clearTimeout(timer);
  }, [chosen, key]);
  return [chosen.index, (index, held = false) => setChosen({ index, byUser: true, held })];
}

/**
 * @param {Sorting | undefined} sorting
 * @param {string | undefined} key
 */
function directionOf(sorting, key) {
  if (!key || !sorting) return undefined;
  if (sorting.order === key) return "ascending";
  return sorting.order === `${key}:desc` ? "descending" : undefined;
}

/**
 * Each click moves on: one direction, the other, and then the table's own order.
 *
 * @param {{ title: string, sortKey: string, sorting: Sorting, largestFirst: boolean }} props
 */
function SortButton({ title, sortKey, sorting, largestFirst }) {
  const orders = largestFirst ? [`${sortKey}:desc`, sortKey] : [sortKey, `${sortKey}:desc`];
  return (
    <button type="button" onClick={() => sorting.onChange(orders[orders.indexOf(sorting.order) + 1] ?? "")}>
      {title}
    </button>
  );
}

function usePhone() {
  const [phone, setPhone] = useState(() => matchMedia(PHONE).matches);
  useEffect(() => {
    const query = matchMedia(PHONE);
    const update = () => setPhone(query.matches);
    query.addEventListener("change", update);
    return () => query.removeEventListener("change", update);
  }, []);
  return phone;
}

/**
 * @template Row
 * @param {{ columns: Column<Row>[], row: Row | undefined, index: number }} props
 */
function Cells({ columns, row, index }) {
  return columns.map(({ title, kind, cell, wraps }) => {
    const content = row ? cell(row, index) : <span class="placeholder" />;
    return (
      <td key={title} data-kind={kind} title={typeof content === "string" ? content : undefined}>
        {wraps ? <div class="wraps">{content}</div> : content}
      </td>
    );
  });
}
